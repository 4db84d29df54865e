package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/idmint/idmint/sqlx"
	"github.com/idmint/idmint/suidhttp"
)

type serveFlags struct {
	store   storeFlags
	listen  string
	handler suidhttp.HandlerConfig
}

func serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve --db DSN --shard N",
		Short: "Serve blocks of Suids over HTTP",
		Long: `Serve answers GET /suid/suid.json?blocks=N with blocks of Suids, each committed to
the database before it is sent. GET /healthz checks that the database can be written.
On SIGTERM or SIGINT it finishes the requests under way and exits.`,
		Example: `  idmint serve --db ids.db --shard 0 --init
  IDMINT_DB=postgres://ids@db/ids IDMINT_TOKEN=secret idmint serve --shard 1 --listen :8080`,
		Args: cobra.ExactArgs(0),
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.serve(cmd) },
	}
	flags.store.registerForOperator(cmd)
	cmd.Flags().StringVar(&flags.listen, "listen", "127.0.0.1:8080", "the `ADDR` to listen on; port 0 picks a free one")
	cmd.Flags().String("token", "", "the bearer `TOKEN` that clients must send (default $"+tokenVariable+")")
	cmd.Flags().StringSliceVar(&flags.handler.CORSOrigins, "cors-origin", nil, "an `ORIGIN` whose pages may fetch blocks, or * for all; repeatable")
	cmd.Flags().IntVar(&flags.handler.MaxBlocks, "max-blocks", 8, "the most blocks in one reply, `N` from 1 to 1024")
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) (err error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	logger := newLogger(cmd)
	f.handler.Logger = logger
	if f.handler.Token, err = flagOrVariable(cmd, "token", tokenVariable); err != nil {
		return err
	}
	// Whatever else can fail comes first, so that a failed start creates no store.
	if f.listen == "" { // net.Listen would take every interface
		return errors.New("--listen is set, but empty")
	}
	if f.handler.MaxBlocks == 0 { // the handler would take its default
		return errors.New("--max-blocks must not be 0")
	}
	if _, err := suidhttp.NewHandler(new(sqlx.SuidStore), f.handler); err != nil { // it does not call its source
		return err
	}
	listener, err := net.Listen("tcp", f.listen)
	if err != nil {
		return fmt.Errorf("--listen needs a free HOST:PORT: %w", err)
	}
	defer listener.Close()

	return f.store.withStore(ctx, cmd, func(store *sqlx.SuidStore) error {
		handler, err := suidhttp.NewHandler(store, f.handler)
		if err != nil {
			return err
		}
		logger.Info("serving Suid blocks", "shard", f.store.shard, "addr", listener.Addr().String())
		if address, ok := listener.Addr().(*net.TCPAddr); ok && !address.IP.IsLoopback() && f.handler.Token == "" {
			logger.Warn("anyone who can reach this address can use up blocks: set " + tokenVariable)
		}
		return serveUntilDone(ctx, listener, handler, logger)
	})
}

// serveUntilDone cuts off no request by its timeouts, as the handler answers within five seconds.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, logger *slog.Logger) error {
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    5 * time.Second,
		WriteTimeout:   10 * time.Second,
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}

	logger.Info("shutting down")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 15*time.Second)
	defer cancel()
	if err := server.Shutdown(ctx); err != nil {
		return fmt.Errorf("shutting down: %w", err)
	}
	logger.Info("stopped")
	return nil
}
