package dev.corral.engine.internal.load;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.CacheStats.Count;
import dev.corral.UncacheableValueException;
import dev.corral.engine.internal.call.CallRunner;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.entry.Deadlines;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.near.NearEntry;
import dev.corral.engine.internal.near.Reservation;
import dev.corral.engine.internal.shared.Lease;
import dev.corral.engine.internal.shared.SharedTier;
import dev.corral.engine.internal.store.Session;
import dev.corral.engine.internal.write.CacheWriter;
import dev.corral.engine.spi.Futures;
import dev.corral.engine.spi.Hit;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The duty to load one key, from the moment it is won to its one {@link LoadEnding}. */
public final class Load {
  /** Those who wait for a load on this node. */
  public interface Audience {
    /** The reservation that was taken before Redis was read. */
    Reservation reservation();

    /** Hears the tokens that were current before the load began. */
    void loadBegan(Token[] stamp);

    void loadEnded(LoadResult result);
  }

  /**
   * What a caller has won, besides the duty.
   *
   * @param tier where its call may still look, which is nowhere once Redis has failed it
   * @param replacing whether it is a {@code refresh}
   */
  public record Lead(
      Audience audience, SharedTier tier, @Nullable Lease lease, boolean replacing) {}

  private final CacheCore cache;
  private final CacheWriter writer;
  private final LoadControls controls;
  private final KeyCall call;
  private final @Nullable Lead lead;
  private final @Nullable Lease lease;
  private final @Nullable NearEntry seenNear;
  private final Token[] stamp;
  private final Session session;
  private final long beganAt;
  private final LoadCurrency currency;
  private final AtomicBoolean ended = new AtomicBoolean();
  private volatile @Nullable CompletableFuture<LoadResult> timedOut;
  private volatile boolean mayRemember = true;
  private volatile boolean mayStore = true;
  private volatile boolean standsForPut;
  private volatile boolean callerWaits;

  /** Its caller has gone on, and Redis's reply to the fill will conclude it. */
  private volatile boolean leftToRedis;

  /** With no lead, it is for its caller alone, and stores nothing. */
  public Load(
      CacheCore cache,
      CacheWriter writer,
      LoadControls controls,
      KeyCall call,
      @Nullable Lead lead) {
    this.controls = controls;
    this.cache = cache;
    this.writer = writer;
    this.call = call;
    this.lead = lead;
    lease = lead == null ? null : lead.lease();
    seenNear = cache.near.table().get(call.id());
    beganAt = cache.node.time.running();
    session = cache.node.bus.session(call.name());
    stamp = lease == null ? cache.node.tokens.of(call.tags()) : lease.stamp();
    // A refresh keeps nobody waiting, and a warm-up is over only when Redis has its values.
    callerWaits = call.options().refreshing();
    currency = new LoadCurrency(cache, call, session, beganAt);
    if (lead != null) {
      lead.audience().loadBegan(stamp);
    }
  }

  public KeyCall call() {
    return call;
  }

  /** Whether the near tier held a value for the key, however old, when the load began. */
  boolean hadValue() {
    return seenNear != null && seenNear.value != null;
  }

  /** Says that it is one of several in a run, whose failure may be any of theirs. */
  void sharesItsRun() {
    mayRemember = false;
  }

  /** Says that its outcome is only for those who were waiting before it began. */
  void keepNothing() {
    mayRemember = false;
    mayStore = false;
  }

  /** Says that its value comes from a put, so that storing it is an invalidation. */
  void standsForPut() {
    standsForPut = true;
  }

  /** As {@link #fill}, for a value that a caller has loaded before it asked for the duty. */
  public CompletableFuture<Void> offer(@Nullable Object value) {
    callerWaits = false;
    return fill(value);
  }

  /**
   * Stores the value if it can, and shares it. It may complete before Redis has answered, and fails
   * only if the spec's own functions do.
   */
  public CompletableFuture<Void> fill(@Nullable Object value) {
    if (value == null) {
      cache.counters.add(Count.ABSENT_LOADS);
    }
    Lead leading = lead;
    if (leading == null) {
      return Futures.done();
    }
    return end(() -> verify(leading, cache.prepare(call, value, 0)))
        .thenCompose(
            result -> result.failure() == null ? Futures.done() : Futures.failed(result.failure()));
  }

  /** Shares the failure, or else returns the old value that the cache allows. */
  CompletableFuture<@Nullable Hit<Object>> fail(Throwable failure) {
    if (isCancellation(failure)) {
      abandon();
    }
    CompletableFuture<LoadResult> earlier = timedOut;
    return call.runner()
        .resume(earlier != null ? earlier : end(() -> fallBack(call, failure)))
        .thenApply(
            result -> {
              if (result.entry() == null) {
                return null;
              }
              return new Hit<>(controls.serveOld(result.entry(), Count.STALE_ON_ERROR));
            });
  }

  /** Fails for its followers, while its own caller's thread may still be in the loader. */
  void timeOut(Throwable failure) {
    CallRunner elsewhere = new CallRunner(cache.node.threads, call.runner().startedAt(), 0);
    timedOut = end(() -> fallBack(call.on(elsewhere), failure));
  }

  /** The result may not be cached. Does not block. */
  void veto() {
    cache.counters.add(Count.VETOED_LOADS);
    end(() -> completedFuture(LoadResult.of(LoadEnding.UNCACHEABLE)));
  }

  /** There will be no result. Does not block. */
  public void abandon() {
    end(() -> completedFuture(LoadResult.of(LoadEnding.ABANDONED)));
  }

  /**
   * The one way out. Only the first call counts, and nothing that it throws can strand a waiter.
   */
  private CompletableFuture<LoadResult> end(Futures.Work<LoadResult> decide) {
    if (!ended.compareAndSet(false, true)) {
      return completedFuture(LoadResult.of(LoadEnding.ABANDONED));
    }
    return Futures.attempt(decide)
        .exceptionally(this::unstorable)
        .thenCompose(result -> leftToRedis ? completedFuture(result) : conclude(result));
  }

  private LoadResult unstorable(Throwable thrown) {
    if (Futures.cause(thrown) instanceof UncacheableValueException why) {
      cache.counters.report(Count.UNCACHEABLE_VALUES, "returns a value uncached", why.getMessage());
      return LoadResult.of(LoadEnding.UNCACHEABLE);
    }
    return new LoadResult(LoadEnding.UNCACHEABLE, null, 0, Futures.cause(thrown));
  }

  private CompletableFuture<LoadResult> conclude(LoadResult result) {
    Lead leading = lead;
    if (leading == null) {
      return completedFuture(result);
    }
    LoadEnding ending = result.ending();
    if (ending == LoadEnding.OVERTAKEN || ending == LoadEnding.OUTDATED) {
      cache.counters.add(Count.LOADS_OVERTAKEN);
    }
    return Futures.attempt(
            () -> {
              if (lease != null) {
                lease.release(ending.otherNodesHear);
              }
              return leading.replacing() && ending.leaves == LoadEnding.Leaves.NOTHING
                  ? call.runner().resume(writer.invalidate(List.of(call.id())))
                  : Futures.done();
            })
        .handle(
            (evicted, failure) -> {
              leading.audience().loadEnded(result);
              return result;
            });
  }

  private CompletableFuture<LoadResult> fallBack(KeyCall asker, Throwable failure) {
    long askedAt = cache.node.time.running();
    SharedTier tier = lead == null ? cache.shared(call) : lead.tier();
    CompletableFuture<@Nullable Entry> old =
        lead != null && lead.replacing()
            ? Futures.done()
            : cache.fallback(asker, tier, failure, controls.isOverloaded());
    return old.handle(
        (entry, unknown) -> {
          if (entry != null) {
            return LoadResult.of(LoadEnding.FELL_BACK, entry, askedAt);
          }
          remember(failure);
          return new LoadResult(LoadEnding.THREW, null, 0, failure);
        });
  }

  /** {@code errorTtl}. A refresh that fails leaves the value that it was to replace. */
  private void remember(Throwable failure) {
    long now = cache.node.time.now();
    if (lead == null
        || !cache.rules.remembers(failure)
        || lead.replacing()
        || call.options().refreshing()
        || !mayRemember
        || cache.outdatedAt(call) != Long.MAX_VALUE
        || cache.findNear(call, now, false) != null) {
      return;
    }
    Deadlines deadlines = cache.rules.deadlinesOfError(now);
    PendingEntry pending =
        currency.allowForLag(
            new PendingEntry(call.id(), null, call.options().format(), deadlines), true);
    Entry entry = pending.toEntry(stamp, session, beganAt + cache.node.maxStaleness);
    cache.near.fill(lead.audience().reservation(), entry.failedWith(failure), now);
  }

  /** A load from a snapshot counts only if nothing has invalidated the key since that was taken. */
  private CompletableFuture<LoadResult> verify(Lead leading, PendingEntry loaded) {
    if (currency.seesThePresent()) {
      return store(leading, loaded, beganAt, lease, session);
    }
    long snapshot = call.options().snapshot();
    boolean offline = leading.tier() != cache.shared(call);
    return call.runner()
        .after(
            offline ? completedFuture(0L) : currency.catchUp(lease),
            (heardUpTo, failure) -> {
              boolean caughtUp = failure == null && heardUpTo != 0;
              PendingEntry pending = currency.allowForLag(loaded, caughtUp);
              long outdatedAt = cache.outdatedAt(call);
              boolean heardAll = caughtUp && session.covers(snapshot);
              if (snapshot == 0 || (outdatedAt == Long.MAX_VALUE && heardAll)) {
                long asOf = snapshot == 0 ? beganAt : heardUpTo;
                Lease fence = lease != null && lease.fences() ? lease : null;
                return store(leading, pending, asOf, fence, session);
              }
              long goodUntil = currency.goodUntil(outdatedAt, heardAll);
              if (outdatedAt == Long.MAX_VALUE && currency.isKeepableNear(goodUntil)) {
                return store(leading, pending, snapshot, null, Session.down(session.clock()));
              }
              Entry entry = pending.toEntry(stamp, session, 0);
              return completedFuture(LoadResult.of(LoadEnding.OUTDATED, entry, goodUntil));
            });
  }

  private CompletableFuture<LoadResult> store(
      Lead leading, PendingEntry pending, long asOf, @Nullable Lease fence, Session heardBy) {
    Entry entry = pending.toEntry(stamp, heardBy, asOf + cache.node.maxStaleness);
    if (pending.deadlines() == null) {
      return completedFuture(LoadResult.of(LoadEnding.EXPIRED, entry, asOf));
    }
    if (!mayStore) {
      return completedFuture(LoadResult.of(LoadEnding.OVERTAKEN, entry, asOf));
    }
    Reservation reservation = leading.audience().reservation();
    if (leading.replacing() || standsForPut) {
      return call.runner()
          .resume(
              fence != null && !pending.isLocal()
                  ? writer.replace(call, pending, fence)
                  : writer.replace(call, entry, reservation, seenNear))
          .thenApply(
              stored -> {
                if (stored) {
                  cache.stored(pending);
                }
                return LoadResult.of(LoadEnding.REPLACED);
              });
    }
    if (fence != null && fence.admits(pending)) {
      return storeInRedis(fence, reservation, pending, entry, asOf);
    }
    // Of two loads under one reservation the first fill wins, as it does under one lease.
    NearEntry present = cache.near.table().get(call.id());
    boolean first = present == null || present.equals(seenNear);
    boolean kept = first && cache.near.fill(reservation, entry, cache.node.time.now());
    LoadEnding ending = kept ? LoadEnding.KEPT_NEAR : LoadEnding.OVERTAKEN;
    return completedFuture(counted(pending, LoadResult.of(ending, entry, asOf)));
  }

  /**
   * The caller has its value, and goes on if Redis is likely to take it. Nobody else gets it before
   * Redis has answered. If Redis cannot, the reservation and the session decide what is kept.
   */
  private CompletableFuture<LoadResult> storeInRedis(
      Lease fence, Reservation reservation, PendingEntry pending, Entry entry, long asOf) {
    long now = cache.node.time.now();
    boolean goesOn =
        !callerWaits && fence.isOwn() && !reservation.isOvertaken() && Token.allAlive(stamp);
    CompletableFuture<LoadResult> answered =
        fence
            .fill(pending)
            .handle(
                (filled, failure) -> {
                  boolean taken = failure == null && filled;
                  boolean kept =
                      (taken || failure != null) && cache.near.fill(reservation, entry, now);
                  // What comes after its caller has gone on, and Redis has it, overtakes nothing.
                  if (taken && (kept || goesOn)) {
                    return LoadResult.of(LoadEnding.STORED, entry, asOf);
                  }
                  return LoadResult.of(
                      kept ? LoadEnding.KEPT_NEAR : LoadEnding.OVERTAKEN, entry, asOf);
                });
    if (!goesOn) {
      return call.runner().resume(answered).thenApply(result -> counted(pending, result));
    }
    leftToRedis = true;
    writer.filling(call, answered.exceptionally(this::unstorable).thenCompose(this::conclude));
    LoadResult expected = counted(pending, LoadResult.of(LoadEnding.STORED, entry, asOf));
    return call.runner().after(fence.fillSent(), (sent, closed) -> completedFuture(expected));
  }

  /** Tells listeners, so it runs on the caller's thread. */
  private LoadResult counted(PendingEntry pending, LoadResult result) {
    if (result.ending().isStored()) {
      cache.stored(pending);
    }
    return result;
  }

  /** Whether the load was called off, which says nothing about the source. */
  static boolean isCancellation(Throwable failure) {
    return failure instanceof CancellationException
        || failure instanceof InterruptedException
        || failure.getCause() instanceof InterruptedException
        || Thread.currentThread().isInterrupted();
  }
}
