package lua

import (
	"crypto/rand"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/internal/localstack/stacktest"
	"github.com/doorbuster/doorbuster/internal/sale"
)

// Go stores the order that a claim describes, and Lua gives back its units. They must mean the same buyer.
func FuzzClaimTextIsReadAlikeByGoAndLua(f *testing.F) {
	gates, err := Open(f.Context(), Connection{URL: stacktest.Redis(f), PoolSize: 1}, rand.Text())
	require.NoError(f, err)
	f.Cleanup(gates.Close)
	shared, err := sources.ReadFile("gate.lua")
	require.NoError(f, err)
	parseInLua := string(shared) + "return { parse_claim(ARGV[1]) }"

	for _, buyer := range []string{"ann", " ", " 1 2 3 ", "买家\u2028%s\\", "0"} {
		f.Add(uint8(249), uint32(math.MaxInt32-1), uint64(1_900_000_000_000_000), buyer)
	}
	f.Fuzz(func(t *testing.T, itemNo uint8, quantity uint32, micros uint64, buyer string) {
		if !sale.ValidViewerID(buyer) {
			t.Skip("no token can have this subject")
		}
		claim := sale.Claim{
			ID: uuid.Max, SaleID: uuid.NameSpaceURL, BuyerID: buyer, ItemNo: int(itemNo),
			Quantity: 1 + int(quantity%math.MaxInt32), CreatedAt: time.UnixMicro(int64(micros % (1 << 53))),
		}
		replayed, err := readVerdict("REPLAY "+claimText(claim), &sale.Request{OrderID: claim.ID, SaleID: claim.SaleID}, time.Time{})
		require.NoError(t, err)
		assert.Equal(t, Verdict{Outcome: Replay, Claim: &claim}, replayed)

		inLua, err := clientOf(gates).Eval(t.Context(), parseInLua, nil, claimText(claim)).Slice()
		require.NoError(t, err)
		assert.Equal(t, []any{strconv.Itoa(claim.ItemNo), int64(claim.Quantity), buyer}, inLua)
	})
}

func FuzzNoticeComesBackAsItWasSent(f *testing.F) {
	f.Add([]byte("one sale, alone."))
	f.Add([]byte("one sale, and an order, and then another."))
	// An entry that sets stock has no order.
	f.Add([]byte("a sale, an order" + strings.Repeat("\x00", 16) + "and one more"))
	f.Fuzz(func(t *testing.T, idBytes []byte) {
		var sent Notice
		rest := idBytes[copy(sent.SaleID[:], idBytes):]
		for chunk := range slices.Chunk(rest, len(uuid.Nil)) {
			var id uuid.UUID
			copy(id[:], chunk)
			sent.OrderIDs = append(sent.OrderIDs, id)
		}
		assert.Equal(t, sent, parseNotice(sent.text()))
	})
}
