package lua

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/redis/go-redis/v9"
)

var probeScript = script("probe.lua")

// Why Redis answers, and yet cannot take a claim.
var (
	ErrFull    = errors.New("Redis is out of memory")            //nolint:staticcheck // It starts with a name.
	ErrRefused = errors.New("Redis refuses what an order needs") //nolint:staticcheck // It starts with a name.
)

// CheckWritable reports whether Redis answers and could take a claim. In a cluster it asks one primary.
func (g *Gates) CheckWritable(ctx context.Context) error {
	err := probeScript.Run(ctx, g.redis, []string{g.keys.probe()}, g.keys.channel(), Notice{}.text()).Err()
	if redis.IsOOMError(err) {
		return ErrFull
	} else if _, answered := errors.AsType[redis.Error](err); answered {
		// If its user has lost a rule since the start, this names it.
		return errors.Join(ErrRefused, cmp.Or(g.checkPrivileges(ctx), err))
	}
	return failed("probe Redis", err)
}

// ServerInfo is what Redis says of itself.
type ServerInfo struct {
	Version, EvictionPolicy string
	// MaxMemory is in bytes, and zero if there is no limit.
	MaxMemory int64
}

// ServerInfo reads INFO, which hosted servers allow where they forbid CONFIG. In a cluster it asks one primary.
func (g *Gates) ServerInfo(ctx context.Context) (_ ServerInfo, err error) {
	server := clientOf(g)
	if cluster, ok := server.(*redis.ClusterClient); ok {
		server, err = cluster.MasterForKey(ctx, g.keys.probe())
	}
	info := redis.NewInfoCmd(ctx, "info")
	if err == nil {
		err = server.Process(ctx, info)
	}
	maxMemory, _ := strconv.ParseInt(info.Item("Memory", "maxmemory"), 10, 64)
	return ServerInfo{Version: info.Item("Server", "redis_version"), EvictionPolicy: info.Item("Memory", "maxmemory_policy"), MaxMemory: maxMemory},
		failed("read Redis's INFO", err)
}
