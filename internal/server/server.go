// Package server puts the API on the network: routes, limits, and GraphQL over HTTP, SSE and WebSocket.
//
// gqlgen executes operations, but the transports are written here. Its own cannot answer 429, bound a
// socket's subscriptions or writes, or close with the codes that tell a client whether to reconnect.
package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/doorbuster/doorbuster/internal/auth"
	"github.com/doorbuster/doorbuster/internal/batch"
	"github.com/doorbuster/doorbuster/internal/park"
	"github.com/doorbuster/doorbuster/internal/server/limit"
	"github.com/doorbuster/doorbuster/web"
)

// Config says what to serve, and to whom.
type Config struct {
	// Schema is nil in a process that only works jobs, which serves the health routes alone.
	Schema graphql.ExecutableSchema
	Tokens *auth.Tokens
	Log    *slog.Logger
	// Ready reports whether the process can reach what it needs.
	Ready func(context.Context) error
	// Routes are served beside the API, by http.ServeMux pattern.
	Routes map[string]http.Handler
	SignIn web.SignIn

	TrustedProxies []netip.Prefix
	AllowedOrigins []string
	PingInterval   time.Duration
	// MaxStreams bounds sockets and SSE streams together. Staff and services have a tenth as many again.
	MaxStreams int
	// DrainDelay is how long to go on serving after /readyz has begun to fail.
	DrainDelay time.Duration
}

// Server serves one listener.
type Server struct {
	config     Config
	operations *operations
	addresses  addressReader
	origins    originPolicy
	readiness  *batch.Shared[struct{}, struct{}]

	crowd, shop quotas
	streams     *streams
	idle        *limit.IdleConnections

	draining atomic.Bool
	// streamsEnding ends when streams must close.
	streamsEnding context.Context
	closeStreams  context.CancelFunc
	// sockets are waited for apart, because net/http forgets a connection once it is hijacked.
	sockets sync.WaitGroup
	parked  park.Lot
}

// New makes a Server.
func New(config Config) (*Server, error) {
	s := &Server{
		config: config, origins: newOriginPolicy(config.AllowedOrigins), readiness: newReadiness(config),
		crowd: newCrowdQuotas(config.MaxStreams), shop: newQuotas(config.MaxStreams),
		streams: newStreams(config.MaxStreams), idle: limit.NewIdleConnections(maxIdleConnections),
	}
	s.streamsEnding, s.closeStreams = context.WithCancel(context.Background())
	if config.Schema != nil {
		s.operations = newOperations(config.Schema, config.Log)
	}
	var err error
	s.addresses, err = newAddressReader(config.TrustedProxies)
	return s, err
}

func (s *Server) routes() http.Handler {
	routes := http.NewServeMux()
	handle := func(pattern string, handler http.Handler) { routes.Handle(pattern, s.keepingOpen(handler)) }
	handle("/healthz", http.HandlerFunc(serveAlive))
	handle("/readyz", http.HandlerFunc(s.serveReady))
	if s.operations == nil {
		return routes
	}
	api := s.origins.withCORS(http.HandlerFunc(s.serveGraphQL))
	handle("/", web.Handler(s.config.SignIn))
	for pattern, handler := range s.config.Routes {
		handle(pattern, handler)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Matching patterns would add a fiftieth to the cost of a refusal.
		if r.URL.Path == "/graphql" {
			api.ServeHTTP(w, r)
		} else {
			routes.ServeHTTP(w, r)
		}
	})
}

// Serve serves until ctx ends. It then drains: requests in flight finish, and streams are told to reconnect.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.routes(),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       requestTimeout,
		WriteTimeout:      responseTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ConnContext:       limit.WithConn,
		ConnState:         s.idle.Track,
		ErrorLog:          slog.NewLogLogger(s.config.Log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	s.config.Log.Info("draining")
	s.draining.Store(true)
	time.Sleep(s.config.DrainDelay)
	s.closeStreams()

	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(deadline); err != nil {
		return errors.Join(err, server.Close())
	}
	s.sockets.Wait()
	return nil
}
