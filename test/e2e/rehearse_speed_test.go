package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/doorbuster/doorbuster/test/e2e/harness"
)

// quickCheckouts leave no hold to expire.
var quickCheckouts = []string{"--stock=2", "--cancel=0", "--abandon=0"}

func TestRehearsalFailsOnlyByTheLimitsThatItIsGiven(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	api := shop.serve()
	// Of each run's refusals, three are lost and the next is 300 ms late.
	poorProxy := func() string {
		var refusals atomic.Int64
		return api.meddle(func(response *http.Response, body string) string {
			if !strings.Contains(body, `"code":"SOLD_OUT"`) {
				return body
			}
			if number := refusals.Add(1); number <= 3 {
				response.StatusCode = http.StatusBadGateway
				return "Bad gateway"
			} else if number == 4 {
				time.Sleep(300 * time.Millisecond)
			}
			return body
		})
	}

	for flags, verdict := range map[string]string{
		"--max-p99=1h --max-errors=0.5": `PASSED.* [1-9][.\d]*% of requests failed, and the p99 of orderPlace was \d{3,}\.\d ms`,
		"--max-p99=250ms":               `NO  the p99 of orderPlace(?s:.*)FAILED: too slow\.`,
		"--max-p99=1h --max-errors=1%":  `NO  3 of \d+ requests failed.*--max-errors is 1.00%(?s:.*)FAILED: too many errors\.`,
	} {
		process := shop.run(smallRehearsal(poorProxy(), append(strings.Fields(flags), quickCheckouts...)...)...)

		assert.Regexp(t, verdict, process.Stdout.String())
		assert.Equal(t, strings.Contains(verdict, "FAILED"), process.ExitCode() == 1, flags)
	}
}

func TestRehearsalStartsThroughAProxyThatFailsAtFirst(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	var answers atomic.Int64
	proxy := shop.serve().meddle(func(response *http.Response, body string) string {
		if answers.Add(1) <= 2 {
			response.StatusCode = http.StatusBadGateway
			return "Bad gateway"
		}
		return body
	})

	process := shop.run(smallRehearsal(proxy+"/elsewhere", append([]string{"--url", proxy}, quickCheckouts...)...)...)

	assert.Zero(t, process.ExitCode(), process.Stderr.String())
	assert.Contains(t, process.Stderr.String(), "Only the last --url counts")
}

func TestRehearsalSaysWhenItsOwnMachineStalled(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	var stall atomic.Pointer[harness.Process]
	// Nearly every buyer falls due while the crowd is stopped.
	proxy := shop.serve().meddle(func(_ *http.Response, body string) string {
		if strings.Contains(body, "availability") {
			if process := stall.Swap(nil); process != nil {
				process.Signal(syscall.SIGSTOP)
				time.Sleep(2 * time.Second)
				process.Signal(syscall.SIGCONT)
			}
		}
		return body
	})
	process := shop.startRehearsal(proxy, append([]string{"--rate=20"}, quickCheckouts...)...)
	stall.Store(process)

	require.NoError(t, process.Wait(patiently(t)))
	report := reportOf(t, process)
	assert.False(t, report.Crowd[0].KeptUp)
	assert.Greater(t, report.Speed.P99Millis, 1000.0, "latency counts from when a buyer was due")
	assert.Zero(t, process.ExitCode())
}
