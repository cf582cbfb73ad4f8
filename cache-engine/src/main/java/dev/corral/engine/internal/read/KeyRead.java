package dev.corral.engine.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.CacheStats.Count;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.core.Node;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.ExpiryRules.Verdict;
import dev.corral.engine.internal.filter.KeyFilter;
import dev.corral.engine.internal.key.TextlessKey;
import dev.corral.engine.internal.key.UncachedKey;
import dev.corral.engine.internal.load.Load;
import dev.corral.engine.internal.load.LoadControls;
import dev.corral.engine.internal.load.LoadEnding;
import dev.corral.engine.internal.load.LoadResult;
import dev.corral.engine.internal.near.Reservation;
import dev.corral.engine.internal.read.ReadResult.Done;
import dev.corral.engine.internal.read.ReadResult.MustLoad;
import dev.corral.engine.internal.read.ReadResult.Wait;
import dev.corral.engine.internal.shared.Lease;
import dev.corral.engine.internal.shared.SharedRead;
import dev.corral.engine.internal.shared.SharedTier;
import dev.corral.engine.internal.shared.SharedTier.Ask;
import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.support.Signal;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.Futures;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One key's read, top to bottom: near tier, flight, Redis, Bloom filter, permit, lease. It is one
 * chain of futures for blocking and asynchronous callers alike, whose steps run one after another,
 * and it stops short of the loader.
 */
final class KeyRead {
  // Each try that fails does so because somebody else changed the key in between.
  private static final int TRIES = 4;
  // A node that is further from Redis loses every race for the lease.
  private static final int MOST_VAIN_WAITS = 2;
  private static final long LONGEST_YIELD = 250 * Time.MILLI;

  /** What it does about other loads of its key. */
  private enum Mode {
    /** Waits for them. */
    PATIENT,
    /** Follows a load on this node, but loads even if another node holds the lease. */
    IMPATIENT,
    /** Loads for itself, and stores nothing. */
    ALONE,
    /** The same, and looks at no entry either. */
    BYPASSING,
    /** Is a {@code refresh}, which loads whatever there is, and fences them. */
    REPLACING
  }

  private final CacheReader reader;
  private final CacheCore cache;
  private final Node node;
  private final KeyCall call;
  private final LoadControls controls;
  private final ReadTally tally;
  private final StaleRead stale;

  private Mode mode;

  /** The empty tier once Redis has failed this key, so that it loses one timeout at most. */
  private SharedTier shared;

  /** What Redis has just been seen to have, if that was of no use. */
  private @Nullable SharedRead justSeen;

  /** The lease whose end it has just heard of. */
  private Flight.@Nullable LeaseTaken awaited;

  /** What Redis had when it was last asked, if that was too old to serve. */
  private @Nullable Entry expired;

  private long expiredAskedAt;

  /** The flight that it has waited for too long. */
  private @Nullable Flight gaveUpOn;

  /** How many loads it has waited for without getting a value. */
  private int vainWaits;

  /** How many of those were outdated loads on this node, too old even for this call. */
  private int tooOld;

  /** {@code ownLoader} says whether the caller has given a loader that can run again later. */
  KeyRead(CacheReader reader, KeyCall call, boolean ownLoader) {
    this.reader = reader;
    this.call = call;
    cache = reader.cache;
    node = cache.node;
    shared = cache.shared(call);
    mode =
        call.id() instanceof UncachedKey
            ? Mode.ALONE
            : cache.isBypassed() ? Mode.BYPASSING : Mode.PATIENT;
    controls = reader.controls;
    tally = new ReadTally(reader, call);
    boolean mayRefresh =
        !call.options().loadsWhatIsDue() && (ownLoader || call.options().refresher() != null);
    stale = new StaleRead(reader, call, tally, mayRefresh);
  }

  KeyCall call() {
    return call;
  }

  ReadTally tally() {
    return tally;
  }

  /** As {@link #start}, or fails with what {@code errorTtl} has kept. */
  CompletableFuture<ReadResult> startOrRethrow() {
    Throwable remembered = cache.rememberedError(call);
    return remembered == null ? start() : tally.rethrow(remembered);
  }

  /** Goes as far as it can without waiting for another caller. */
  CompletableFuture<ReadResult> start() {
    return reader.writer.inOrder(call, this::attempt);
  }

  /** Loads the key although it may have an entry, fencing every load that began earlier. */
  CompletableFuture<ReadResult> replace() {
    node.checkOpen();
    if (call.id() instanceof UncachedKey) {
      return reader.writer.evict(call.runner(), List.of(call.id())).thenCompose(gone -> attempt());
    }
    mode = Mode.REPLACING;
    tally.ignore();
    if (!controls.limiter.enter(call.runner())) {
      return completedFuture(awaitPermit(this::replace));
    }
    if (call.options().snapshot() != 0 && reader.flights.containsKey(call.id())) {
      becomeOutdated();
    }
    cache.near.overtake(call.id());
    return lead(new Flight(cache, reader.flights, call, true).join(other -> false));
  }

  /** A refresh from a snapshot may be older than a load that it would fence, so it only evicts. */
  private void becomeOutdated() {
    cache.announce(call.id());
  }

  /** Reads both tiers, with no flight and no load. Null is a miss. */
  CompletableFuture<@Nullable Done> find() {
    cache.checkKey(call);
    if (mode == Mode.BYPASSING) {
      tally.bypassed();
      return Futures.done();
    }
    Done near = fromNear();
    if (near != null) {
      return completedFuture(near);
    }
    Reservation reservation = cache.near.reserve(call.id());
    return shared
        .read(call, true)
        .thenApply(read -> fromRedis(read, reservation))
        .thenApply(found -> found != null ? found : stale.insteadOfWaiting())
        .whenComplete((done, failure) -> cache.near.release(reservation));
  }

  // 1. The near tier

  private CompletableFuture<ReadResult> attempt() {
    node.checkOpen();
    cache.checkKey(call);
    Done near = fromNear();
    if (near != null) {
      return completedFuture(near);
    }

    expired = null;
    if (!(call.id() instanceof UncachedKey)) {
      cache.near.table().hotKeys().add(call.id(), 1);
    }
    if (mode == Mode.BYPASSING) {
      tally.bypassed();
    } else if (mode != Mode.ALONE && !call.runner().isInsideLoadOf(call.name())) {
      return joinFlight();
    }
    return controls.limiter.enter(call.runner())
        ? load(null)
        : completedFuture(awaitPermit(this::attempt));
  }

  @Nullable Done fromNear() {
    if (mode == Mode.REPLACING
        || mode == Mode.BYPASSING
        || cache.near.table().get(call.id()) == null) {
      return null;
    }
    long now = node.time.now();
    Entry entry = cache.findNear(call, now, true);
    return entry == null
        ? null
        : tally.serve(entry, cache.rules.judge(entry.deadlines, now), Count.NEAR_HITS);
  }

  // 2. The flight

  private CompletableFuture<ReadResult> joinFlight() {
    boolean refreshing = call.options().loadsWhatIsDue();
    Flight mine = new Flight(cache, reader.flights, call, refreshing);
    Flight flight = mine.join(other -> mayFollow(other, mine.isOutdated()));
    if (flight == mine) {
      return lead(mine);
    }
    return !flight.refreshing || refreshing
        ? completedFuture(follow(flight))
        : find()
            .thenApply(
                found -> found != null ? found : stale.whileSourceIsSick(expired, this::attempt))
            .thenApply(result -> result != null ? result : follow(flight));
  }

  /** Outdated callers gather behind one load even if it is too old, to find the newest of them. */
  private boolean mayFollow(Flight flight, boolean outdated) {
    long snapshot = flight.leader.options().snapshot();
    return flight != gaveUpOn
        && (call.horizon() < flight.outdatedAt
            || (outdated && call.horizon() == call.options().snapshot()))
        && (tooOld < MOST_VAIN_WAITS || snapshot == 0 || call.horizon() <= snapshot);
  }

  // Not even an OutOfMemoryError may leave followers behind a flight that has no leader.
  private CompletableFuture<ReadResult> lead(Flight flight) {
    return Futures.attempt(() -> readRedis(flight, 1))
        .whenComplete(
            (result, failure) -> {
              if (failure != null) {
                flight.end(Flight.Empty.AGAIN);
              }
            });
  }

  private ReadResult follow(Flight flight) {
    boolean beganLater = flight.beganAt > call.runner().startedAt();
    return waitFor(
        flight.outcome,
        flight::hasMissed,
        () -> isOverdue(flight.beganAt) || (!beganLater && flight.isOvertaken()),
        () -> {
          Flight.Outcome outcome = flight.outcome.value();
          if (outcome != null) {
            return take(flight, outcome);
          }
          return isOverdue(flight.beganAt) ? giveUpOn(flight) : attempt();
        });
  }

  private CompletableFuture<ReadResult> take(Flight flight, Flight.Outcome outcome) {
    if (outcome instanceof Flight.Found found) {
      expired = flight.entryFor(call, found);
      return serveOr(expired, cache.judge(found.entry()), this::withoutLoad);
    }
    if (outcome == Flight.Empty.NO_LOAD) {
      return withoutLoad();
    }
    if (outcome == Flight.Empty.AGAIN) {
      return attempt();
    }
    if (outcome instanceof Flight.Loaded loaded) {
      return take(flight, loaded.result());
    }
    tally.missed();
    if (outcome instanceof Flight.LeaseTaken taken) {
      // One that is to load at once must not queue up behind a flight that was content to wait.
      return mode == Mode.IMPATIENT
          ? giveUpOn(flight)
          : completedFuture(awaitLease(flight, taken, taken.lookedAt()));
    }

    return flight.beganAt > call.runner().startedAt()
        ? completedFuture(tally.rejected())
        : attempt();
  }

  /** The followers' column of {@link LoadEnding}. */
  private CompletableFuture<ReadResult> take(Flight flight, LoadResult result) {
    LoadEnding.Followers action = result.ending().followers;
    if (action != LoadEnding.Followers.LOOK_AGAIN) {
      tally.missed();
    }
    Entry entry = flight.entryFor(call, result);
    return switch (action) {
      case TAKE_VALUE, TAKE_VALUE_IF_EARLIER -> serveOr(entry, Verdict.FRESH, this::attempt);
      case TAKE_VALUE_IF_AS_OLD -> {
        tooOld++;
        yield serveOr(entry, Verdict.FRESH, () -> afterVainWait(flight));
      }
      case TAKE_OLD_VALUE ->
          entry != null ? completedFuture(tally.servedOld(entry, Count.STALE_ON_ERROR)) : attempt();
      case TAKE_FAILURE -> {
        Throwable failure = requireNonNull(result.failure());
        // A refresh has no use for the old value, so it did not look for one.
        CompletableFuture<@Nullable Entry> old =
            flight.refreshing
                ? cache.fallback(call, shared, failure, controls.isOverloaded())
                : Futures.done();
        yield old.thenCompose(
            found ->
                found == null
                    ? Futures.failed(failure)
                    : completedFuture(tally.servedOld(found, Count.STALE_ON_ERROR)));
      }
      case LOOK_AGAIN -> attempt();
      case LOAD_ALONE -> attemptAs(Mode.ALONE);
    };
  }

  /** Goes on from where a leader that did not load has left off. */
  private CompletableFuture<ReadResult> withoutLoad() {
    ReadResult instead = insteadOfLoading();
    return instead != null ? completedFuture(instead) : attempt();
  }

  private CompletableFuture<ReadResult> serveOr(
      @Nullable Entry entry, Verdict verdict, Supplier<CompletableFuture<ReadResult>> otherwise) {
    Done done = entry == null ? null : tally.serve(entry, verdict, Count.SHARED_HITS);
    return done != null ? completedFuture(done) : otherwise.get();
  }

  // 3. Redis

  private CompletableFuture<ReadResult> readRedis(Flight flight, int attempt) {
    // The last flight may have filled the near tier just before this one took its place.
    Done near = fromNear();
    if (near != null) {
      flight.end(Flight.Empty.AGAIN);
      return completedFuture(near);
    }
    SharedRead seen = justSeen;
    justSeen = null;
    // Asking for the lease reveals an entry that has come since.
    if (seen != null) {
      return askFilter(flight, seen, attempt);
    }
    return fetch(flight, attempt)
        .thenCompose(
            read -> {
              Done found = fromRedis(read, flight.reservation());
              if (read.lease() != null) {
                return withLease(flight, read.lease(), attempt);
              }
              if (found == null) {
                return askFilter(flight, attempt < TRIES ? read : SharedRead.ANY, attempt);
              }
              flight.end(new Flight.Found(requireNonNull(read.entry()), read.askedAt()));
              return completedFuture(found);
            });
  }

  /** The flight's reservation covers the time from now on, and the history that before. */
  private CompletableFuture<SharedRead> fetch(Flight flight, int attempt) {
    Flight.LeaseTaken ended = awaited;
    awaited = null;
    byte[] entry = ended == null ? null : ended.handedOver();
    return ended != null
            && entry != null
            && node.history.lastChange(call.id(), call.tags()) < ended.lease().lease().askedAt()
        ? shared.take(call, ended.lease(), entry)
        : shared.readBeforeLoad(
            call, attempt < TRIES && leadsStraightToLease() ? flight::prepareToAsk : null);
  }

  /** Whether steps 4 and 5 would have nothing to say if Redis had no entry. */
  private boolean leadsStraightToLease() {
    return mode != Mode.REPLACING
        && cache.filter == null
        && controls.limiter.isUnlimited()
        && cache.near.table().get(call.id()) == null;
  }

  /** Takes in what Redis had, when it was asked under that reservation. Null is a miss. */
  @Nullable Done fromRedis(SharedRead read, Reservation reservation) {
    shared = read.failed() ? SharedTier.NONE : shared;
    Entry entry = read.entry();
    expired = entry;
    if (entry == null || mode == Mode.REPLACING) {
      return null;
    }
    expiredAskedAt = read.askedAt();
    Verdict verdict = cache.judge(entry);
    if (tally.accepts(verdict)) {
      cache.near.offer(reservation, entry, read.askedAt());
    }
    return tally.serve(entry, verdict, Count.SHARED_HITS);
  }

  /** Whether a bulk read may look for its entry in Redis. */
  boolean readsRedis() {
    return mode != Mode.BYPASSING && !(call.id() instanceof TextlessKey);
  }

  /** Says that Redis has just had nothing of use. */
  void hasSeen(SharedRead miss) {
    justSeen = miss;
  }

  // 4. The Bloom filter

  private CompletableFuture<ReadResult> askFilter(Flight flight, SharedRead seen, int attempt) {
    KeyFilter filter = cache.filter;
    if (filter == null || mode == Mode.REPLACING || shared != cache.shared(call)) {
      return takePermit(flight, seen, attempt);
    }
    return call.runner()
        .after(
            filter.rulesOut(call),
            (ruledOut, failure) -> {
              if (failure != null || !ruledOut) {
                return takePermit(flight, seen, attempt);
              }
              flight.end(Flight.Empty.REJECTED);
              return completedFuture(tally.rejected());
            });
  }

  // 5. An old value, if the source is in trouble, or else the permit

  private CompletableFuture<ReadResult> takePermit(Flight flight, SharedRead seen, int attempt) {
    ReadResult instead = mode == Mode.REPLACING ? null : insteadOfLoading();
    if (instead == null) {
      return takeLease(flight, seen, attempt);
    }
    flight.end(expired != null ? new Flight.Found(expired, expiredAskedAt) : Flight.Empty.NO_LOAD);
    return completedFuture(instead);
  }

  private @Nullable ReadResult insteadOfLoading() {
    ReadResult instead = stale.insteadOfLoading(expired, this::attempt);
    return instead != null || controls.limiter.enter(call.runner())
        ? instead
        : awaitPermit(this::attempt);
  }

  private Wait awaitPermit(Supplier<CompletableFuture<ReadResult>> next) {
    tally.missed();
    return new Wait(controls.limiter.await(call.runner()), true, next);
  }

  // 6. The lease

  private CompletableFuture<ReadResult> takeLease(Flight flight, SharedRead seen, int attempt) {
    Ask ask = flight.prepareToAsk();
    boolean byForce = mode == Mode.REPLACING && call.options().snapshot() == 0;
    return shared
        .lease(call, seen, byForce ? Ask.BY_FORCE : ask)
        .thenCompose(reply -> withLease(flight, reply, attempt));
  }

  private CompletableFuture<ReadResult> withLease(
      Flight flight, SharedTier.LeaseReply reply, int attempt) {
    if (reply instanceof SharedTier.Granted granted) {
      return load(flight, granted.lease());
    }
    if (reply instanceof SharedTier.Taken taken) {
      if (mode == Mode.REPLACING) {
        becomeOutdated();
      } else if (isOverdue(taken.loadBeganAt())) {
        tally.overdue();
      } else if (mode == Mode.PATIENT && !shared.loadsStayLocal()) {
        return completedFuture(awaitLease(flight, taken));
      }
      return load(flight, taken.lease());
    }
    if (reply == SharedTier.NoLease.NEW_ENTRY) {
      return readRedis(flight, attempt + 1);
    }
    shared = SharedTier.NONE;
    return load(flight, null);
  }

  /** Ends the flight, and waits as its followers will, but to be the first to look. */
  private ReadResult awaitLease(Flight flight, SharedTier.Taken lease) {
    cache.counters.add(Count.LEASE_WAITS);
    Flight.LeaseTaken taken = flight.waitBehind(lease);
    ReadResult first = awaitLease(flight, taken, taken.over());
    if (!(first instanceof Wait wait)) {
      return first;
    }
    return new Wait(
        wait.over(),
        false,
        () ->
            wait.next()
                .get()
                .whenComplete(
                    (result, failure) -> {
                      if (taken.over().value() != null) {
                        taken.lookedAt().fire(true);
                      }
                    }));
  }

  private ReadResult awaitLease(Flight flight, Flight.LeaseTaken taken, Signal<?> signal) {
    tally.missed();
    return waitFor(
        signal,
        () -> true,
        () -> taken.over().value() != null || isOverdue(taken.lease().loadBeganAt()),
        () -> {
          Optional<LeaseEnd> news = taken.over().value();
          if (news == null) {
            return giveUpOn(flight);
          }
          if (news.isEmpty()) {
            tally.overdue();
            return attempt();
          }
          awaited = taken;
          return switch (news.get().how()) {
            case FAILED -> attemptAs(Mode.IMPATIENT);
            case UNCACHEABLE -> attemptAs(Mode.ALONE);
            default -> afterVainWait(flight);
          };
        });
  }

  // 7. The load

  private CompletableFuture<ReadResult> load(Flight flight, @Nullable Lease lease) {
    if (lease != null) {
      tally.leased();
    }
    return load(new Load.Lead(flight, shared, lease, mode == Mode.REPLACING));
  }

  private CompletableFuture<ReadResult> load(Load.@Nullable Lead lead) {
    tally.missed();
    return completedFuture(new MustLoad(new Load(cache, reader.writer, controls, call, lead)));
  }

  // What all waits for a load have in common

  /**
   * A wait that would close a circle of loaders ends with a load of its own. One for a source that
   * is overloaded ends with the unconfirmed copy, if there is one and Redis has {@code missed}.
   */
  private ReadResult waitFor(
      Signal<?> signal,
      BooleanSupplier missed,
      BooleanSupplier pointless,
      Supplier<CompletableFuture<ReadResult>> next) {
    Done copy = missed.getAsBoolean() ? stale.insteadOfWaiting() : null;
    if (copy != null) {
      return copy;
    }
    BooleanSupplier over =
        () -> pointless.getAsBoolean() || (missed.getAsBoolean() && stale.needNotWait());
    CompletableFuture<Boolean> inCircle =
        node.waits.until(call.runner(), call.name(), signal, over);
    return new Wait(
        inCircle,
        false,
        () -> {
          if (inCircle.join()) {
            return attemptAs(Mode.ALONE);
          }
          return signal.value() != null || pointless.getAsBoolean() ? next.get() : attempt();
        });
  }

  private boolean isOverdue(long loadBeganAt) {
    return node.time.running() - loadBeganAt >= call.options().maxWait();
  }

  // The first to come back replaces the flight, and the rest follow that one.
  private CompletableFuture<ReadResult> giveUpOn(Flight flight) {
    gaveUpOn = flight;
    if (mode == Mode.PATIENT) {
      tally.overdue();
    }
    return attemptAs(Mode.IMPATIENT);
  }

  /** Looks again after a load that may have stored nothing. */
  private CompletableFuture<ReadResult> afterVainWait(Flight flight) {
    vainWaits++;
    if (vainWaits > MOST_VAIN_WAITS || cache.outdatedAt(call) == Long.MAX_VALUE) {
      return vainWaits < MOST_VAIN_WAITS ? attempt() : attemptAs(Mode.IMPATIENT);
    }
    // Its own load would not be stored, so it gives a caller whose load would be time to come, and
    // then the newest of its kind.
    long now = node.time.running();
    long until =
        now
            + Math.min(now - call.runner().startedAt(), LONGEST_YIELD)
            + (flight.hasNewerCallerThan(call) ? LONGEST_YIELD : 0);
    BooleanSupplier over =
        () -> node.time.running() >= until || reader.flights.containsKey(call.id());
    return find()
        .thenApply(
            found ->
                found != null ? found : waitFor(new Signal<>(), () -> true, over, this::attempt));
  }

  private CompletableFuture<ReadResult> attemptAs(Mode next) {
    mode = next;
    return attempt();
  }
}
