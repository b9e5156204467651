package scan

import (
	"context"
	"sync"
	"time"

	"piscope/internal/crash"
	"piscope/internal/decode"
)

const (
	// maxInFlight caps the bytes between reading and reducing, but for the last block read.
	maxInFlight = 32 << 20
	// batchesEach is how far a worker may run ahead of the reducer.
	batchesEach = 3
	// batchesAhead is the same for a worker that only decodes.
	batchesAhead = 8
	// shortRead is longer than reading a block from the page cache takes.
	shortRead = 150 * time.Microsecond
)

// A pipeline has each worker read a block, decode it and, when its turn comes, reduce it.
// Fetching entries from another core's cache costs more than reducing them, so a worker
// takes over another's block only when it has nothing else to do, or blocks are piling up.
//
// On 1 GB, none of these beat the noise of 5%: skipping content that no analysis asked for
// (finding damage checks every byte anyway), sizing the table of copies ahead, profile-guided
// optimisation, and mapping files, which also crashes the run if a file shrinks.
type pipeline struct {
	ctx    context.Context
	source *source
	reduce func(*batch)
	// heavy leaves all reducing to one worker, which decodes only when nothing is queued.
	heavy bool

	nextToRead sync.Mutex // held by the one worker that may spin
	reading    sync.Mutex // guards source, and is taken before mu

	mu       sync.Mutex
	changed  sync.Cond
	queue    []*batch // read and not yet reduced, in order
	inFlight int
	reducing bool
	drained  bool // the source has no more
}

type worker struct {
	decode.Decoder
	free []*batch // the last was used last, and is likeliest to be in the cache
}

// run returns when every block is reduced, or the context has ended.
func (p *pipeline) run(workers int) {
	p.changed.L = &p.mu
	defer context.AfterFunc(p.ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})()
	var running sync.WaitGroup
	for range workers - 1 {
		running.Go(func() {
			defer crash.Guard()
			p.work(false)
		})
	}
	p.work(true)
	running.Wait()
}

func (p *pipeline) work(first bool) {
	w, batches := new(worker), batchesEach
	if p.heavy && !first {
		batches = batchesAhead
	}
	for range batches {
		w.free = append(w.free, &batch{owner: w})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.ctx.Err() == nil && (!p.drained || len(p.queue) > 0) {
		canRead := len(w.free) > 0 && p.hasRoom()
		due := !p.reducing && len(p.queue) > 0 && p.queue[0].decoded
		pilingUp := len(p.queue) > batchesEach
		switch {
		case due && p.heavy && first, due && !p.heavy && (p.queue[0].owner == w || !canRead || pilingUp):
			p.reduceFirst()
		case canRead && (!p.heavy || !first || len(p.queue) == 0):
			p.decodeNext(w)
		default:
			p.changed.Wait()
		}
	}
}

func (p *pipeline) hasRoom() bool { return !p.drained && p.inFlight <= maxInFlight }

// unlocked does work without mu, which its caller holds.
func (p *pipeline) unlocked(work func()) {
	p.mu.Unlock()
	defer p.mu.Lock()
	work()
}

// lockReading spins through a short read, which ends sooner than a sleeping thread wakes.
func (p *pipeline) lockReading() {
	p.nextToRead.Lock()
	defer p.nextToRead.Unlock()
	for start := time.Now(); time.Since(start) < shortRead; {
		if p.reading.TryLock() {
			return
		}
	}
	p.reading.Lock()
}

func (p *pipeline) decodeNext(w *worker) {
	p.unlocked(p.lockReading)
	if !p.hasRoom() { // another worker has read meanwhile
		p.reading.Unlock()
		return
	}
	b := w.free[len(w.free)-1]
	w.free = w.free[:len(w.free)-1]
	p.unlocked(func() { p.source.read(b) })
	p.queue, p.inFlight, p.drained = append(p.queue, b), p.inFlight+b.Size(), p.source.done()
	p.reading.Unlock()
	p.unlocked(func() { w.Decode(&b.Block) })
	b.decoded = true
	p.changed.Broadcast()
}

func (p *pipeline) reduceFirst() {
	b := p.queue[0]
	p.reducing = true
	p.unlocked(func() { p.reduce(b) })
	p.queue, p.inFlight, p.reducing = p.queue[1:], p.inFlight-b.Size(), false
	b.Reset()
	b.decoded, b.owner.free = false, append(b.owner.free, b)
	p.changed.Broadcast()
}
