package main

import (
	"context"
	"errors"
)

const growth = 10

// measureGrowth does the usual work and ten times as much, by turns.
func measureGrowth(ctx context.Context, l *lab) error {
	buyers := signTokens(l.firstRefused() + growth*l.size(refusals))
	for _, measure := range []func(context.Context, *tokens, string, int) error{l.growOrders, l.growRefusals} {
		for range l.rounds {
			if err := errors.Join(measure(ctx, buyers, usualSize, 1), measure(ctx, buyers, tenTimes, growth)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lab) growOrders(ctx context.Context, buyers *tokens, series string, factor int) error {
	count := factor * l.size(winners)
	return l.onStage(ctx, doorbuster, count, func(s *stage) error {
		rate, err := s.sellAll(ctx, buyers, count)
		l.figures.add(orderCost, series, 1e6/rate)
		return err
	})
}

func (l *lab) growRefusals(ctx context.Context, buyers *tokens, series string, factor int) error {
	count := factor * l.size(refusals)
	return l.onStage(ctx, doorbuster, l.size(soldOutStock), func(s *stage) error {
		c, err := s.sellOut(ctx, buyers)
		if err != nil {
			return err
		}
		took, err := c.rush(ctx, l.firstRefused(), l.firstRefused()+count, exactly(soldOutReply))
		if err != nil {
			return err
		}
		kib, err := s.server.ResidentKiB(ctx)
		l.figures.add(refusalCost, series, 1e6/perSecond(count, took))
		l.figures.add(refusalMemory, series, kib/1024)
		return err
	})
}
