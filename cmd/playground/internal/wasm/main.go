//go:build js && wasm

// Wasm is the playground's simulator, which runs in a browser's worker. It gives the worker's script one function,
// kafkasim(operation, request, progress, done), and package session does the rest.
package main

import (
	"context"
	"runtime/debug"
	"syscall/js"

	"github.com/kafkasim/kafkasim/cmd/playground/internal/session"
)

func main() {
	// A check keeps little alive, so by default the collector would run all the time, on the worker's only thread.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(1 << 30)

	js.Global().Set("kafkasim", js.FuncOf(func(_ js.Value, args []js.Value) any {
		operation, request, progress, done := args[0].String(), args[1].String(), args[2], args[3]
		// Reading a file waits for JavaScript, which a callback itself must not do.
		go func() {
			done.Invoke(string(session.Answer(context.Background(), operation, []byte(request), func(text string, share float64) { progress.Invoke(text, share) })))
		}()
		return nil
	}))
	select {}
}
