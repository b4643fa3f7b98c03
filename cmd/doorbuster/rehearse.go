package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/doorbuster/doorbuster/internal/app"
	"github.com/doorbuster/doorbuster/internal/app/settings"
	"github.com/doorbuster/doorbuster/internal/rehearsal"
	"github.com/doorbuster/doorbuster/internal/rehearsal/crowd"
)

type rehearseCommand struct {
	URL    string  `default:"http://127.0.0.1:8080" help:"The server, with or without /graphql. Put commas between several replicas."`
	Buyers int     `default:"200000" help:"How many buyers arrive."`
	Stock  int     `default:"500" help:"How many units are on sale."`
	Rate   float64 `default:"5000" help:"Arrivals a second, however slowly the server answers."`

	MaxP99    *time.Duration `group:"Limits" name:"max-p99" placeholder:"DURATION" help:"Fail if the p99 of orderPlace, or of a draw's entryCreate, is longer than this."`
	MaxErrors *share         `group:"Limits" placeholder:"SHARE" help:"Fail if more than this share of requests fail, such as 0.01 or 1%. Every try counts."`

	Parts  int    `group:"Several machines" default:"1" help:"How many processes play the crowd, this one included. Each has its own --connections and --sockets."`
	Listen string `group:"Several machines" placeholder:"ADDRESS" help:"With --parts, where to wait for the others, such as :7070."`
	Leader string `group:"Several machines" placeholder:"ADDRESS" help:"Play a part of the crowd whose leader listens there. The leader sets all but --url and --json."`

	Reads      float64 `group:"The mix" default:"1" help:"Page reads per buyer, on average."`
	Duplicates share   `group:"The mix" default:"0.1" help:"Share of buyers who send their order, payment or cancellation twice."`
	SecondTabs share   `group:"The mix" default:"0.02" help:"Share of buyers who also order with a second key."`
	Subscribe  share   `group:"The mix" default:"0.5" help:"Share of winners who follow their order on a socket. The others poll."`
	Cancel     share   `group:"The mix" default:"0.1" help:"Share of winners who cancel."`
	Abandon    share   `group:"The mix" default:"0.1" help:"Share of winners who let their hold expire. Those who do neither pay."`
	Watchers   int     `group:"The mix" default:"50" help:"Visitors who subscribe to the sale from start to end."`

	Join        share         `group:"Lists, draws and proof of work" default:"0.1" help:"Share of refused buyers who join the waiting list."`
	Withdraw    share         `group:"Lists, draws and proof of work" default:"0.05" help:"Share of entrants who withdraw."`
	Draw        bool          `group:"Lists, draws and proof of work" help:"Make the sale a draw, which the buyers enter before it starts."`
	EntryWindow time.Duration `group:"Lists, draws and proof of work" help:"How long the draw takes entries for. By default, a quarter longer than the arrivals take, plus 2 s."`
	Turns       int           `group:"Lists, draws and proof of work" default:"5" help:"For how many payment windows the list may move after the rush or the draw. Then the sale is ended."`
	Pace        int           `group:"Lists, draws and proof of work" default:"0" help:"The sale's servePerMinute. With --draw, it is a waiting room."`
	Difficulty  int           `group:"Lists, draws and proof of work" default:"0" help:"Require proof of work of this difficulty. All proofs are solved before the first arrival."`

	Hold        time.Duration   `default:"5s" help:"The sale's payment window, in whole seconds."`
	Patience    time.Duration   `default:"30s" help:"How long to wait for an answer, a hold, an expiry or a push that is due."`
	Connections int             `default:"256" help:"Most HTTP connections that the crowd shares. A quarter are kept for winners, and with --join another for the list."`
	Sockets     int             `default:"1000" help:"Most sockets that winners and entrants have open. Beyond that winners poll."`
	Seed        uint64          `default:"1" help:"The same seed gives the same arrivals and choices."`
	JSON        bool            `help:"Print the report as JSON."`
	Secret      settings.Secret `embed:""`

	endpoints []string
}

// share is a part of a whole, written as 0.01 or as 1%.
type share float64

func (s *share) UnmarshalText(text []byte) error {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return errors.New("must be a share, such as 0.01 or 1%")
	}
	if isPercent {
		value /= 100
	}
	*s = share(value)
	return nil
}

// Validate is called by kong.
func (c *rehearseCommand) Validate(parsed *kong.Context) (err error) {
	c.endpoints, err = graphQLEndpoints(c.URL)
	err = errors.Join(err, c.validateLimits(), c.validateParts(parsed),
		within("--buyers", c.Buyers, 1, 100_000_000),
		within("--stock", c.Stock, 1, 10_000_000),
		within("--rate", c.Rate, 0.1, 500_000),
		within("--reads", c.Reads, 0, 100),
		within("--duplicates", c.Duplicates, 0, 1),
		within("--second-tabs", c.SecondTabs, 0, 1),
		within("--subscribe", c.Subscribe, 0, 1),
		within("--cancel", c.Cancel, 0, 1),
		within("--abandon", c.Abandon, 0, 1),
		within("--watchers", c.Watchers, 0, 50_000),
		within("--join", c.Join, 0, 1),
		within("--withdraw", c.Withdraw, 0, 1),
		within("--entry-window", c.EntryWindow, 0, 48*time.Hour),
		within("--turns", c.Turns, 1, 1000),
		within("--pace", c.Pace, 0, 10_000_000),
		within("--difficulty", c.Difficulty, 0, 10_000_000),
		within("--hold", c.Hold, time.Second, time.Hour),
		within("--patience", c.Patience, time.Second, time.Hour),
		within("--connections", c.Connections, 2, 50_000),
		within("--sockets", c.Sockets, 0, 50_000),
	)
	switch {
	case err != nil:
		return err
	case c.Cancel+c.Abandon > 1:
		return errors.New("--cancel and --abandon must add up to at most 1")
	case c.EntryWindow > 0 && !c.Draw:
		return errors.New("--entry-window needs --draw")
	case c.Hold%time.Second != 0:
		return errors.New("--hold must be whole seconds")
	case float64(c.Buyers)/c.Rate > (24 * time.Hour).Seconds():
		return errors.New("--rate is too low for so many --buyers to arrive within a day")
	}
	return nil
}

func (c *rehearseCommand) validateLimits() (err error) {
	if c.MaxP99 != nil {
		err = within("--max-p99", *c.MaxP99, time.Microsecond, time.Hour)
	}
	if c.MaxErrors != nil {
		err = errors.Join(err, within("--max-errors", *c.MaxErrors, 0, 1))
	}
	return err
}

func (c *rehearseCommand) validateParts(parsed *kong.Context) error {
	c.Listen, c.Leader = strings.TrimSpace(c.Listen), strings.TrimSpace(c.Leader)
	if c.Leader != "" {
		for _, given := range parsed.Path {
			if given.Flag != nil && !slices.Contains([]string{"leader", "url", "json", "secret"}, given.Flag.Name) {
				return fmt.Errorf("--%s is for the leader to set, so it cannot go with --leader", given.Flag.Name)
			}
		}
		return hostAndPort("--leader", c.Leader)
	}
	switch err := within("--parts", c.Parts, 1, 100); {
	case err != nil:
		return err
	case (c.Parts > 1) != (c.Listen != ""):
		return errors.New("--listen goes with --parts of 2 or more, and each needs the other")
	case c.Parts > 1:
		return hostAndPort("--listen", c.Listen)
	}
	return nil
}

func hostAndPort(flag, address string) error {
	_, port, err := net.SplitHostPort(address)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("%s must be a host and port, such as 10.0.0.5:7070", flag)
	}
	return nil
}

// within is written so that NaN is refused too.
func within[Number int | ~float64 | time.Duration](flag string, value, least, most Number) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s must be from %v to %v", flag, least, most)
}

func graphQLEndpoints(list string) (endpoints []string, err error) {
	for text := range strings.SplitSeq(strings.Trim(list, ", "), ",") {
		endpoint, err := graphQLEndpoint(text)
		if err != nil {
			return nil, err
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints, nil
}

func graphQLEndpoint(text string) (string, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" ||
		parsed.Hostname() == "" || parsed.User != nil || parsed.RawQuery != "" || parsed.Fragment != "" {
		return "", errors.New("--url must be like http://127.0.0.1:8080 or https://shop.example/graphql")
	}
	parsed.Path = strings.TrimSuffix(strings.TrimRight(parsed.Path, "/"), "/graphql") + "/graphql"
	return parsed.String(), nil
}

func (c *rehearseCommand) Run(ctx context.Context, parsed *kong.Context) error {
	isOtherFlag := func(given *kong.Path) bool { return given.Flag == nil || given.Flag.Name != "url" }
	if len(slices.DeleteFunc(slices.Clone(parsed.Path), isOtherFlag)) > 1 {
		fmt.Fprintln(os.Stderr, "Only the last --url counts. To drive several replicas, put commas between them.")
	}
	defer app.RaiseHeapFloor()()
	report, err := c.rehearse(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(os.Stdout).Encode(report)
	} else {
		_, err = fmt.Print(report.Text())
	}
	if err == nil && !report.Passed {
		return errReported
	}
	return err
}

func (c *rehearseCommand) rehearse(ctx context.Context) (*rehearsal.Report, error) {
	setup := rehearsal.Setup{
		URLs: c.endpoints, Secret: c.Secret.Secret, Version: buildVersion(), Listen: c.Listen,
		Limits: rehearsal.Limits{P99: c.MaxP99, Errors: (*float64)(c.MaxErrors)}, Progress: os.Stderr,
	}
	if c.Leader != "" {
		return rehearsal.Follow(ctx, setup, c.Leader)
	}
	return rehearsal.Run(ctx, setup, c.plan())
}

func (c *rehearseCommand) plan() crowd.Plan {
	return crowd.Plan{
		Buyers:      c.Buyers,
		Stock:       c.Stock,
		Rate:        c.Rate,
		Reads:       c.Reads,
		Duplicates:  float64(c.Duplicates),
		SecondTabs:  float64(c.SecondTabs),
		Subscribe:   float64(c.Subscribe),
		Cancel:      float64(c.Cancel),
		Abandon:     float64(c.Abandon),
		Watchers:    c.Watchers,
		Join:        float64(c.Join),
		Withdraw:    float64(c.Withdraw),
		Draw:        c.Draw,
		EntryWindow: c.EntryWindow,
		Turns:       c.Turns,
		Difficulty:  c.Difficulty,
		Hold:        c.Hold,
		Patience:    c.Patience,
		Connections: c.Connections,
		Sockets:     c.Sockets,
		Seed:        c.Seed,
		Parts:       c.Parts,

		ServePerMinute: c.Pace,
	}
}
