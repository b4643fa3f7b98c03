package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
)

const (
	rehearsalP99 = "p99 of orderPlace in a default rehearsal, ms"
	rehearsalCPU = "CPU taken by that rehearsal, seconds"

	// These are the command's defaults.
	rehearsalBuyers, rehearsalStock = 200_000, 500
)

func measureRehearsal(ctx context.Context, l *lab) error {
	for range l.rounds {
		if err := l.rehearse(ctx); err != nil {
			return err
		}
	}
	return nil
}

// rehearse runs `doorbuster rehearse` against a new server.
func (l *lab) rehearse(ctx context.Context) error {
	return l.onStage(ctx, doorbuster, 1, func(s *stage) error {
		// The server must be this stage's own, because its CPU time is read when it has ended.
		if err := s.replace(ctx, l.doorbuster, nil); err != nil {
			return err
		}
		args := []string{"rehearse", "--url", s.server.URL, "--json"}
		if l.scale != 1 {
			args = append(args, "--buyers", strconv.Itoa(l.size(rehearsalBuyers)), "--stock", strconv.Itoa(l.size(rehearsalStock)),
				"--hold", strconv.Itoa(max(l.size(5), 2))+"s")
		}
		crowd, err := l.doorbuster.Run(ctx, s.env, args...)
		if err != nil {
			return err
		} else if crowd.ExitCode() != 0 {
			return fmt.Errorf("the rehearsal failed: %s%s", crowd.Stderr.String(), crowd.Stdout.String())
		}
		var report struct {
			Speed struct {
				P99Millis        float64
				Requests, Failed int
			}
			Crowd [1]struct{ LateP99Millis float64 }
		}
		if err := json.Unmarshal([]byte(crowd.Stdout.String()), &report); err != nil {
			return err
		}
		s.server.Kill()
		l.figures.add(rehearsalP99, doorbuster, report.Speed.P99Millis)
		l.figures.addLine(rehearsalP99, fmt.Sprintf("%d of %d requests failed, and the crowd started buyers %.1f ms late at p99",
			report.Speed.Failed, report.Speed.Requests, report.Crowd[0].LateP99Millis))
		l.figures.add(rehearsalCPU, doorbuster, s.server.CPUTime().Seconds())
		l.figures.add(rehearsalCPU, "the crowd", crowd.CPUTime().Seconds())
		return nil
	})
}
