package app

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func gcPercent() int {
	percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(percent)
	return int(percent[0].Value.Uint64())
}

func TestGarbageAllowedFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	lower := RaiseHeapFloor()
	defer lower()
	collectUntil := func(wanted func(percent int) bool) {
		t.Helper()
		assert.Eventually(t, func() bool { runtime.GC(); return wanted(gcPercent()) }, time.Minute, time.Millisecond)
	}

	large := make([]byte, 2*heapFloorBytes)
	collectUntil(func(percent int) bool { return percent == leastGCPercent })
	runtime.KeepAlive(large)
	collectUntil(func(percent int) bool { return percent > 3*usualGCPercent })
	lower()
	assert.Equal(t, usualGCPercent, gcPercent())
}

func TestAnOperatorsTuningOfTheCollectorIsKept(t *testing.T) {
	t.Setenv("GOMEMLIMIT", "1GiB")
	before := gcPercent()
	defer RaiseHeapFloor()()
	assert.Equal(t, before, gcPercent())
}
