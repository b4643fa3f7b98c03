package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// flushRedis strikes at the worst moment: the gate is rebuilt without claims that are still on their
// way to Postgres, and sells their units a second time.
func (r *round) flushRedis(ctx context.Context) error {
	release, err := r.strandClaims(ctx, r.random.IntN(2))
	if err != nil {
		return err
	}
	defer release()
	if err := r.strike(ctx, func() error { return r.redis.servers[0].client.FlushAll(ctx).Err() }); err != nil {
		return err
	}
	r.mendedAt = time.Now()
	return r.withPostgres(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return until(ctx, "the lost claims' units to be sold again", func() (bool, error) {
			r.rush.hurry()
			left, err := r.unitsLeft(ctx, conn)
			return left < leastStranded/2, err
		})
	})
}

func (r *round) restartRedis(ctx context.Context) error {
	server := r.redis.servers[0]
	return r.strike(ctx, func() error {
		server.Crash()
		pause(ctx, r.upTo(3*time.Second))
		return server.Start(ctx)
	})
}

func (r *round) rollRedisBack(ctx context.Context) error {
	server := r.redis.servers[0]
	if err := server.client.Save(ctx).Err(); err != nil {
		return err
	}
	pause(ctx, time.Second+r.upTo(time.Second))
	return errors.Join(r.restartRedis(ctx), os.Remove(filepath.Join(server.dir, "redis", "dump.rdb")))
}

func (r *round) deleteGateKey(ctx context.Context) error {
	server, part := r.redis.servers[0], []string{"state", "buyers", "orders", "claims"}[r.random.IntN(4)]
	key := server.gateKey(ctx, r.sale.ID, part)
	r.notef("the key was %s", part)
	return r.strike(ctx, func() error { return someOf(server.client.Del(ctx, key).Result()) })
}

func (r *round) flushScripts(ctx context.Context) error {
	return r.strike(ctx, func() error { return r.redis.servers[0].client.ScriptFlush(ctx).Err() })
}

// loseReplies has Redis take stock and the replica not hear of it, so that the client runs the script again.
func (r *round) loseReplies(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.patience)
	defer cancel()
	for range 10 {
		api := r.apis[r.random.IntN(2)]
		err := r.strike(ctx, func() error {
			select {
			case <-api.toRedis.LoseReply("\nWON"):
				return nil
			case <-ctx.Done():
				return errors.New("no winner's reply came to be lost")
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *round) cutPubSub(ctx context.Context) error {
	return r.strike(ctx, func() error {
		return someOf(r.redis.servers[0].client.ClientKillByFilter(ctx, "TYPE", "pubsub").Result())
	})
}

func (r *round) silenceRedis(ctx context.Context) error {
	return r.strike(ctx, func() error {
		for _, n := range r.nodes() {
			n.toRedis.Silence()
		}
		return nil
	})
}

// losePrimary kills the server that has the sale's gate, and returns once its replica has taken over.
func (r *round) losePrimary(ctx context.Context) error {
	var copies []*redisServer
	err := r.await(ctx, "the gate to be replicated", func() (bool, error) {
		copies = slices.DeleteFunc(slices.Clone(r.redis.servers), func(s *redisServer) bool { return s.gateKey(ctx, r.sale.ID, "state") == "" })
		return len(copies) == 2, nil
	})
	if err != nil {
		return err
	}
	primary, replica := copies[0], copies[1]
	if replica.isPrimary(ctx) {
		primary, replica = replica, primary
	}
	return r.strike(ctx, func() error {
		primary.Crash()
		lostAt := time.Now()
		patient, cancel := context.WithTimeout(ctx, r.patience)
		defer cancel()
		defer func() { r.notef("Redis took %.1f s to fail over", time.Since(lostAt).Seconds()) }()
		if r.redis.mode == cluster {
			return errors.Join(replica.awaitInfo(patient, "role:master", "info", "replication"), replica.awaitInfo(patient, "cluster_state:ok", "cluster", "info"))
		}
		return r.redis.servers[2].awaitInfo(patient, "address="+replica.Address(), "info", "sentinel")
	})
}

// someOf keeps a fault that touched nothing from passing for one.
func someOf(touched int64, err error) error {
	if err == nil && touched == 0 {
		return errors.New("the fault touched nothing")
	}
	return err
}
