package dev.corral.engine.internal.read;

import static java.util.Objects.requireNonNull;

import dev.corral.Tiers;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.Token;
import dev.corral.engine.internal.load.Load;
import dev.corral.engine.internal.load.LoadResult;
import dev.corral.engine.internal.near.Reservation;
import dev.corral.engine.internal.shared.SharedTier;
import dev.corral.engine.internal.store.Handover;
import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.support.Signal;
import dev.corral.engine.internal.support.Time;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One caller's trip to Redis and the source, which the node's other callers of that key follow.
 *
 * <p>A <b>flight</b> holds its key's reservation, so an invalidation overtakes it and later callers
 * start another. A follower takes the outcome if the flight began after its own call did, or else
 * if the flight was not overtaken and can be trusted; otherwise it goes round again, and then the
 * first case holds. A leader never waits for anything but Redis and its own loader: when the lease
 * or a permit is taken, the flight ends, and leader and followers wait alike.
 */
final class Flight implements Load.Audience {
  /** How a flight ended. */
  sealed interface Outcome {}

  /** Redis had this when it was asked. */
  record Found(Entry entry, long askedAt) implements Outcome {}

  /** The leader loaded. */
  record Loaded(LoadResult result) implements Outcome {}

  /**
   * Another load has the lease. The flight stays in place until that is over, so that later callers
   * wait without asking Redis.
   *
   * @param over says how the load ended, unless its node fell silent
   * @param lookedAt fires when the former leader has looked, so that the rest wake once, to a hit
   */
  record LeaseTaken(
      SharedTier.Taken lease, Signal<Optional<LeaseEnd>> over, Signal<Boolean> lookedAt)
      implements Outcome {

    /** The entry that was stored under that very lease, if it came with the news. */
    byte @Nullable [] handedOver() {
      Optional<LeaseEnd> end = over.value();
      Handover handover = end == null ? null : end.map(LeaseEnd::handover).orElse(null);
      return handover != null && handover.lease().equals(lease.lease().id())
          ? handover.entry()
          : null;
    }
  }

  /** The outcomes that carry nothing. */
  enum Empty implements Outcome {
    /** Start over: the leader has vanished, or the answer is in the near tier. */
    AGAIN,
    /** The Bloom filter says that the key does not exist. */
    REJECTED,
    /** Redis has no value, and the leader does without a load or waits for a permit. */
    NO_LOAD
  }

  final KeyCall leader;
  final long beganAt;

  /** As {@link CacheCore#outdatedAt} was for the leader. */
  final long outdatedAt;

  /** Whether the key may have an entry that others can use meanwhile. */
  final boolean refreshing;

  final Signal<Outcome> outcome = new Signal<>();

  private final Map<Object, Flight> flights;
  private final CacheCore cache;
  private final Reservation reservation;
  private final AtomicLong newestSnapshot = new AtomicLong();
  private final AtomicBoolean landed = new AtomicBoolean();

  /** The tokens of its load, or of the load that it waits for. */
  private volatile Token[] stamp = {};

  /** The end of the lease that it last asked for. */
  private volatile @Nullable Signal<LeaseEnd> leaseEnd;

  /** Reserves the key. The flight must then {@link #join}. */
  Flight(CacheCore cache, Map<Object, Flight> flights, KeyCall leader, boolean refreshing) {
    this.flights = flights;
    this.leader = leader;
    this.refreshing = refreshing;
    this.cache = cache;
    reservation = cache.near.reserve(leader.id());
    beganAt = cache.node.time.running();
    outdatedAt = cache.outdatedAt(leader);
  }

  /** Becomes the key's flight, unless there is one to follow. Returns the one in place. */
  Flight join(Predicate<Flight> followable) {
    Flight flight =
        flights.merge(
            leader.id(),
            this,
            (other, mine) -> !other.isOvertaken() && followable.test(other) ? other : mine);
    flight.newestSnapshot.accumulateAndGet(leader.options().snapshot(), Math::max);
    if (flight != this) {
      cache.near.release(reservation);
    }
    return flight;
  }

  @Override
  public Reservation reservation() {
    return reservation;
  }

  /** Begins to listen for the end of the lease, and says how the leader is to ask for it. */
  SharedTier.Ask prepareToAsk() {
    leaseEnd = reservation.leaseEnd();
    return isOutdated() ? SharedTier.Ask.FOR_OUTDATED_LOAD : SharedTier.Ask.IF_FREE;
  }

  /** Ends a flight that found the lease taken. */
  LeaseTaken waitBehind(SharedTier.Taken lease) {
    Signal<LeaseEnd> leaseEnd = requireNonNull(this.leaseEnd);
    Time time = cache.node.time;
    long expiresAt = time.real() + lease.nanosLeft();
    stamp = lease.lease().stamp();
    BooleanSupplier newsIsMoot = () -> isOvertaken() || lease.session().hasEnded();
    LeaseTaken taken = new LeaseTaken(lease, new Signal<>(), new Signal<>());
    cache
        .node
        .waits
        .until(leaseEnd, () -> time.real() >= expiresAt || newsIsMoot.getAsBoolean())
        .thenRun(
            () -> {
              land();
              Optional<LeaseEnd> moot =
                  Optional.of(LeaseEnd.LOOK_AGAIN).filter(any -> newsIsMoot.getAsBoolean());
              taken.over().fire(Optional.ofNullable(leaseEnd.value()).or(() -> moot));
            });
    outcome.fire(taken);
    return taken;
  }

  /** What the leader found in Redis, if that follower may have it. */
  @Nullable Entry entryFor(KeyCall follower, Found found) {
    long startedAt = follower.runner().startedAt();
    boolean current = startedAt < found.askedAt() || isAsGoodAsNear(found.entry(), startedAt);
    return current && found.entry().isTrusted(startedAt) ? follower.fit(found.entry()) : null;
  }

  /** What the leader's load offers, if that follower may have it. */
  @Nullable Entry entryFor(KeyCall follower, LoadResult result) {
    Entry entry = result.entry();
    long startedAt = follower.runner().startedAt();
    boolean earlier = startedAt < result.asOf();
    boolean allowed =
        entry != null
            && switch (result.ending().followers) {
              case TAKE_VALUE -> earlier || isAsGoodAsNear(entry, startedAt);
              case TAKE_VALUE_IF_EARLIER -> earlier;
              case TAKE_VALUE_IF_AS_OLD -> follower.horizon() <= result.asOf();
              case TAKE_OLD_VALUE ->
                  !follower.options().refreshing()
                      && !isOvertaken()
                      && (entry.isTrusted(startedAt) || cache.unconfirmed(follower) != null)
                      && (earlier || cache.tiers != Tiers.SHARED);
              case TAKE_FAILURE, LOOK_AGAIN, LOAD_ALONE -> false;
            };
    return allowed ? follower.fit(entry) : null;
  }

  private boolean isAsGoodAsNear(Entry entry, long moment) {
    return cache.tiers != Tiers.SHARED && !reservation.isOvertaken() && entry.isTrusted(moment);
  }

  boolean isOvertaken() {
    return reservation.isOvertaken() || !Token.allAlive(stamp);
  }

  /** Whether Redis has had no value for it, so that it waits for a load. */
  boolean hasMissed() {
    return stamp.length > 0;
  }

  /** Whether a caller with a newer snapshot, whose load would serve this one too, has joined. */
  boolean hasNewerCallerThan(KeyCall call) {
    return call.options().snapshot() < newestSnapshot.get();
  }

  boolean isOutdated() {
    return outdatedAt != Long.MAX_VALUE;
  }

  @Override
  public void loadBegan(Token[] tokens) {
    stamp = tokens;
  }

  @Override
  public void loadEnded(LoadResult result) {
    end(new Loaded(result));
    // Those who gave up on this load need not wait for the one that replaced it.
    Flight successor = flights.get(leader.id());
    if (successor != null
        && result.ending().isStored()
        && successor.reservation == reservation
        && !successor.refreshing) {
      flights.remove(leader.id(), successor);
      successor.outcome.fire(Empty.AGAIN);
    }
  }

  /** Lands first, so that whoever goes round again finds the place free. */
  void end(Outcome result) {
    land();
    outcome.fire(result);
  }

  private void land() {
    if (landed.compareAndSet(false, true)) {
      flights.remove(leader.id(), this);
      cache.near.release(reservation);
    }
  }
}
