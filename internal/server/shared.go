package server

import (
	"context"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/doorbuster/doorbuster/internal/auth"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/sale"
	"github.com/doorbuster/doorbuster/internal/server/limit"
)

var sharedLimits = batch.Limits{Size: 10_000, Backlog: 4, Timeout: 10 * time.Second, Spacing: batch.RedisSpacing}

// sharedKey says which requests may share a run.
type sharedKey struct {
	text string
	// behind is set for a client whose work is queueing, so that nobody else waits for its turn.
	behind limit.Client
}

type sharer struct {
	caller   *auth.Caller
	prepared *graphql.OperationContext
}

// answer runs a query or a mutation. A crowd that asks for the same page costs one run for all who
// are waiting, and that run starts after they asked, so this is no cache and nothing is stale.
func (o *operations) answer(ctx context.Context, sent *request, prepared *graphql.OperationContext) *graphql.Response {
	caller := auth.CallerOf(ctx)
	if !mayShare(caller, prepared) {
		return o.run(ctx, copyForRun(prepared))()
	}
	key := sharedKey{text: sent.text}
	if o.isBehind(caller) {
		key.behind = clientOf(caller)
	}
	// The run goes on if the visitor hangs up, so the request must keep its quota until then.
	response, err := o.shared.Do(context.WithoutCancel(ctx), key, sharer{caller, prepared})
	if err != nil {
		return errorResponse(sale.Unavailable(err))
	}
	return response
}

// runShared runs with no caller, so one visitor's answer cannot reach another. One who need not queue pays for it.
func (o *operations) runShared(ctx context.Context, _ sharedKey, same []sharer) ([]*graphql.Response, error) {
	payer := same[max(0, slices.IndexFunc(same, func(s sharer) bool { return !o.isBehind(s.caller) }))]
	m := o.meterFor(payer.caller, payer.prepared)
	m.work.Free = min(freeCostPerSharer*(len(same)-1), limit.Allowance)
	response := o.runMetered(ctx, copyForRun(payer.prepared), m)()
	if response == nil {
		return nil, ctx.Err()
	}
	return slices.Repeat([]*graphql.Response{response}, len(same)), nil
}

func (o *operations) isBehind(caller *auth.Caller) bool {
	return o.scheduler.IsBehind(limit.Account{Client: clientOf(caller), Purpose: limit.Reading})
}

// mayShare reports whether the caller would get the answer that a visitor with no token gets. The shop's
// own callers share nothing, since a shared run may have to wait for a turn.
func mayShare(caller *auth.Caller, prepared *graphql.OperationContext) bool {
	if isShop(caller) || prepared.Operation.Operation != ast.Query {
		return false
	}
	return caller.Viewer == nil || allShared(prepared.Operation.SelectionSet)
}

func allShared(selections ast.SelectionSet) bool {
	for _, selection := range selections {
		if field, ok := selection.(*ast.Field); !ok || field.Definition.Directives.ForName("shared") == nil {
			return false
		}
	}
	return true
}
