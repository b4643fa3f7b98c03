package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

// measureEntries has as many buyers join a list, order and enter a draw. Then it makes a draw of ten times the size.
func measureEntries(ctx context.Context, l *lab) error {
	count := l.size(winners)
	buyers := signTokens(growth*count + 1)
	for range l.rounds {
		err := l.onStage(ctx, doorbuster, 1, func(s *stage) error { return s.measureJoining(ctx, buyers, count) })
		if err != nil {
			return err
		}
		err = l.onStage(ctx, doorbuster, count, func(s *stage) error {
			rate, err := s.sellAll(ctx, buyers, count)
			l.figures.add(joinRate, ordering, rate)
			l.figures.add(enterRate, ordering, rate)
			return err
		})
		if err != nil {
			return err
		}
		err = l.onStage(ctx, doorbuster, 1, func(s *stage) error {
			entering, drawing, err := s.holdDraw(ctx, buyers, count)
			l.figures.add(enterRate, doorbuster, perSecond(count, entering))
			l.figures.add(drawCost, usualSize, nanosPerSortStep(count, drawing))
			return err
		})
		if err != nil {
			return err
		}
		if err := measureLargeDraw(ctx, l, buyers, growth*count); err != nil {
			return err
		}
	}
	return nil
}

func (s *stage) measureJoining(ctx context.Context, buyers *tokens, count int) error {
	took, err := s.fillList(ctx, buyers, count)
	s.figures.add(joinRate, doorbuster, perSecond(count, took))
	return err
}

// fillList has one more buyer hold the only unit, so that the others may wait for it. It gives the time that they took to join.
func (s *stage) fillList(ctx context.Context, buyers *tokens, count int) (time.Duration, error) {
	if err := s.publish(ctx, 1, harness.Vars{"waitingListLimit": count}); err != nil {
		return 0, err
	}
	if _, err := s.orderUntilHeld(ctx, buyers.of(count)); err != nil {
		return 0, err
	}
	return s.enter(ctx, buyers, count, count*(count+1)/2)
}

// enter gives the time until the last entry was answered, which is after its commit. The positions in the
// answers must add up to wantSum.
func (s *stage) enter(ctx context.Context, buyers *tokens, count, wantSum int) (time.Duration, error) {
	c, err := s.crowd(ctx, requestBody(enterQuery, harness.Vars{"input": harness.Wish{SaleID: s.saleID, SKU: sku, Quantity: 1}}), buyers)
	if err != nil {
		return 0, err
	}
	defer c.leave()
	var sum atomic.Int64
	took, err := c.rush(ctx, 0, count, func(_ int, reply []byte) error {
		start, whole := bytes.CutSuffix(reply, []byte(`},"userErrors":[]}}}`))
		_, text, waiting := bytes.Cut(start, []byte(`"status":"WAITING","position":`))
		if !whole || !waiting {
			return fmt.Errorf("got %s, not a waiting entry", reply)
		}
		// It is null before a draw.
		position, _ := strconv.ParseInt(string(text), 10, 64)
		sum.Add(position)
		return nil
	})
	if err != nil {
		return 0, err
	}
	var stored int
	err = s.sql.QueryRow(ctx, "SELECT count(DISTINCT buyer_id) FROM list_entries WHERE sale_id = $1 AND status = 'WAITING'", s.saleID).Scan(&stored)
	if err != nil || stored != count || int(sum.Load()) != wantSum {
		return 0, errors.Join(err, fmt.Errorf("%d of %d buyers wait, and their positions add up to %d, not %d", stored, count, sum.Load(), wantSum))
	}
	return took, nil
}
