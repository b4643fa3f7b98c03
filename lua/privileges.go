package lua

import (
	"context"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// MissingRulesError lists the ACL rules that Redis's user lacks.
type MissingRulesError []string

func (e MissingRulesError) Error() string {
	return "Redis's user may not do all that Doorbuster needs. Add these rules to it, with ACL SETUSER: " + strings.Join(e, " ")
}

// saleCommands has a harmless call of each command that a sale needs, with KEY in place of a scratch key.
// Redis holds a script's commands to the same rules as a client's.
var saleCommands = []string{
	"eval return 1 KEY", "evalsha 0000000000000000000000000000000000000000 1 KEY", "time", "ping",
	"get KEY", "set KEY 0 PX 1", "del KEY", "exists KEY", "rename KEY KEY", "pexpire KEY 1", "pexpireat KEY 1",
	"hset KEY a 0", "hincrby KEY a 0", "hget KEY a", "hmget KEY a", "hgetall KEY", "hlen KEY", "hscan KEY 0", "hdel KEY a", "unlink KEY",
}

// checkPrivileges tries what a sale will do. Otherwise the first to find out would be a winner, whose unit is already taken.
func (g *Gates) checkPrivileges(ctx context.Context) error {
	var missing MissingRulesError
	// Any other error is left to the first real call: the scratch key may have the wrong type, or Redis may be full.
	note := func(command string, err error) {
		if !redis.IsPermissionError(err) {
			return
		}
		rule := "+" + command
		if reason := err.Error(); strings.Contains(reason, "channel") {
			rule = "&" + keyPrefix + "*"
		} else if strings.Contains(reason, " key") {
			rule = "~" + keyPrefix + "*"
		}
		if !slices.Contains(missing, rule) {
			missing = append(missing, rule)
		}
	}

	calls := clientOf(g).Pipeline()
	for _, command := range saleCommands {
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, strings.Replace(word, "KEY", g.keys.probe(), 1))
		}
		calls.Do(ctx, args...)
	}
	calls.Publish(ctx, g.keys.channel(), Notice{}.text())
	answers, _ := calls.Exec(ctx)
	for _, answer := range answers {
		note(answer.Name(), answer.Err())
	}

	link := clientOf(g).Subscribe(ctx, g.keys.channel())
	defer func() { _ = link.Close() }()
	_, err := link.ReceiveTimeout(ctx, replyTimeout)
	note("subscribe", err)

	if missing != nil {
		return missing
	}
	return nil
}
