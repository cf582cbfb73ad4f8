package dev.corral.engine.internal.write;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.corral.CacheStats.Count;
import dev.corral.Tiers;
import dev.corral.UncacheableValueException;
import dev.corral.UndecidedException;
import dev.corral.engine.internal.call.CallOptions;
import dev.corral.engine.internal.call.CallRunner;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.core.Node;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.key.UncachedKey;
import dev.corral.engine.internal.near.NearEntry;
import dev.corral.engine.internal.near.Reservation;
import dev.corral.engine.internal.shared.Lease;
import dev.corral.engine.internal.shared.SharedRead;
import dev.corral.engine.internal.shared.SharedTier;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.spi.Futures;
import dev.corral.engine.spi.Hit;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The way of a write: Redis first, or else the backlog, and then this node's near tier.
 * Invalidating only beforehand would let a read in between fetch the old value from Redis and keep
 * it.
 */
public final class CacheWriter {
  private static final int BATCH = 1000;
  // Each try that fails does so because somebody else changed the key in between.
  private static final int TRIES = 8;

  private final CacheCore cache;
  private final Node node;
  private final WriteOrder order = new WriteOrder();
  private final RenamedKeys renamed;

  public CacheWriter(CacheCore cache) {
    this.cache = cache;
    node = cache.node;
    renamed = new RenamedKeys(cache);
  }

  /** Lets this node's later reads of the key, and its closing, wait for the end of a load. */
  public void filling(KeyCall call, CompletableFuture<?> ended) {
    order.filling(call.id(), node.owing(ended));
  }

  /** Whether a read of the key would have to wait for a write. */
  public boolean isWriting(KeyCall call) {
    return order.before(call.id()) != null;
  }

  /** Does the work once this node's earlier writes of the key have been sent. */
  public <T> CompletableFuture<T> inOrder(KeyCall call, Supplier<CompletableFuture<T>> work) {
    CompletableFuture<?> write = order.before(call.id());
    return write == null ? work.get() : call.runner().after(write, (sent, never) -> work.get());
  }

  /** Stores the value with the cache's TTL, or its own if that is not zero. */
  public CompletableFuture<Void> put(KeyCall call, @Nullable Object value, long ownTtl) {
    List<Object> ids = List.of(call.id());
    if (call.id() instanceof UncachedKey) {
      return evict(call.runner(), ids);
    }
    PendingEntry entry;
    try {
      entry = prepare(call, value, ownTtl);
    } catch (RuntimeException e) {
      return evict(call.runner(), ids).thenCompose(evicted -> Futures.failed(e));
    }
    if (entry.deadlines() == null) {
      return evict(call.runner(), ids);
    }
    if (node.hasFleet()) {
      // Early as well, for a caller that reads without waiting for this.
      cache.drop(call.id());
    }
    CompletableFuture<Boolean> written = write(call, entry, ownTtl, Store.ANY_ENTRY, any -> true);
    return call.runner()
        .resume(node.owing(toAllReleases(ids, orEvict(call, written))))
        .thenAccept(stored -> cache.stored(entry));
  }

  /** What the key holds, by Redis's word if the cache uses Redis. Null if it is free. */
  public CompletableFuture<@Nullable Hit<Object>> occupant(KeyCall call) {
    return inOrder(
        call,
        () -> cache.shared(call).read(call, true).thenApply(read -> occupant(call, read, true)));
  }

  /**
   * Returns what was there instead, if anything. The {@code lenient} kind is Spring's: an absence
   * counts as something, and a local value is decided on this node.
   */
  public CompletableFuture<@Nullable Hit<Object>> putIfAbsent(
      KeyCall call, @Nullable Object value, boolean lenient) {
    if (call.id() instanceof UncachedKey) {
      return Futures.done();
    }
    PendingEntry entry = prepare(call, value, 0);
    if (entry.isLocal() && !lenient) {
      throw new UncacheableValueException(
          "Cache '%s' cannot decide putIfAbsent for a value that other nodes cannot see. %s"
              .formatted(cache.spec.name(), requireNonNull(entry.encoded()).whyLocal()));
    }
    return inOrder(call, () -> putIfAbsent(call, entry, lenient))
        .whenComplete(
            (occupant, undecided) -> {
              // Without Redis's word it may not evict, unless a Bloom filter must hear of the key.
              if (undecided != null && cache.filter != null) {
                node.owing(invalidate(List.of(call.id())));
              }
            });
  }

  private CompletableFuture<@Nullable Hit<Object>> putIfAbsent(
      KeyCall call, PendingEntry entry, boolean keepAbsence) {
    Entry seenNear = cache.near.table().get(call.id());
    return cache
        .shared(call)
        .read(call, true)
        .thenCompose(
            read -> {
              Hit<Object> occupant = occupant(call, read, keepAbsence);
              if (occupant != null || entry.deadlines() == null) {
                return completedFuture(occupant);
              }
              return call.runner()
                  .after(
                      write(
                          call, entry, 0, read.head(), now -> now == null || now.equals(seenNear)),
                      (stored, failure) -> {
                        if (failure != null) {
                          cache.drop(call.id());
                          throw undecided();
                        }
                        if (!stored) {
                          return putIfAbsent(call, entry, keepAbsence);
                        }
                        cache.stored(entry);
                        return Futures.done();
                      });
            });
  }

  private @Nullable Hit<Object> occupant(KeyCall call, SharedRead read, boolean keepAbsence) {
    Entry entry =
        cache.tiers(call) == Tiers.NEAR || read.failed()
            ? cache.findNear(call, node.time.now(), !read.failed())
            : read.entry() != null ? read.entry() : localEntry(call);
    if (entry != null && (entry.value != null || keepAbsence) && cache.judge(entry).isServable()) {
      return new Hit<>(entry.unpack());
    }
    if (read.failed()) {
      throw undecided();
    }
    return null;
  }

  private @Nullable Entry localEntry(KeyCall call) {
    Entry near = cache.findNear(call, node.time.now(), false);
    return near != null && near.isLocal() ? near : null;
  }

  private UndecidedException undecided() {
    return new UndecidedException(
        "Cache '%s': Redis could not decide putIfAbsent, since it is unreachable or refused the write. Try again later, or use put if no winner is needed."
            .formatted(cache.spec.name()));
  }

  public CompletableFuture<Void> evict(CallRunner runner, List<Object> ids) {
    CompletableFuture<Void> done = Futures.done();
    for (int from = 0; from < ids.size(); from += BATCH) {
      List<Object> batch = ids.subList(from, Math.min(ids.size(), from + BATCH));
      CompletableFuture<Void> previous = done;
      CompletableFuture<Void> gone =
          inLine(
              batch,
              place -> {
                // Early as well, for a caller that reads without waiting for this.
                batch.forEach(cache::drop);
                return previous
                    .thenCompose(sent -> place.turn)
                    .thenCompose(turn -> place.leaveAfter(send(batch)));
              });
      done = toAllReleases(batch, gone);
    }
    return runner.resume(done);
  }

  public CompletableFuture<Void> clear(CallOptions options, CallRunner runner) {
    cache.counters.add(Count.INVALIDATIONS_SENT);
    cache.counters.add(Count.CLEARS);
    return runner.resume(
        node.evictTag(cache.keys.clearTag(options)).thenRun(cache.near.table()::cleared));
  }

  /** Evicts at once, whatever is in line. */
  public CompletableFuture<Void> invalidate(List<Object> ids) {
    ids.forEach(cache::announce);
    return toAllReleases(ids, send(ids));
  }

  private <T> CompletableFuture<T> toAllReleases(List<Object> ids, CompletableFuture<T> write) {
    CompletableFuture<Void> told = node.owing(renamed.written(ids));
    return told.isDone() ? write : write.thenCombine(told, (result, unused) -> result);
  }

  // The change is announced once, beforehand: a snapshot taken while it is sent has seen it.
  private CompletableFuture<Void> send(List<Object> ids) {
    return publish(ids).thenRun(() -> ids.forEach(cache.near::invalidate));
  }

  /** Ends a refresh under a lease. Whether or not that stores its value, the old one is gone. */
  public CompletableFuture<Boolean> replace(KeyCall call, PendingEntry entry, Lease lease) {
    return toAllReleases(
        List.of(call.id()), orEvict(call, acknowledged(call, lease.replace(entry))));
  }

  /** The same for a refresh that has no lease, of a key whose near entry was {@code old}. */
  public CompletableFuture<Boolean> replace(
      KeyCall call, Entry entry, Reservation reservation, @Nullable NearEntry old) {
    List<Object> ids = List.of(call.id());
    if (cache.tiers(call) != Tiers.NEAR && !entry.isLocal()) {
      return invalidate(ids).thenApply(evicted -> false);
    }
    return toAllReleases(ids, publish(ids))
        .thenApply(
            published -> {
              boolean stored = install(call, reservation, entry, any -> true);
              if (!stored && old != null) {
                cache.near.table().remove(old);
              }
              return stored;
            });
  }

  private PendingEntry prepare(KeyCall call, @Nullable Object value, long ownTtl) {
    try {
      return cache.prepare(call, value, ownTtl);
    } catch (UncacheableValueException e) {
      cache.counters.add(Count.UNCACHEABLE_VALUES);
      throw e;
    }
  }

  /** False if the key's entry was not as expected. Fails if Redis does not take it. */
  private CompletableFuture<Boolean> write(
      KeyCall call,
      PendingEntry entry,
      long ownTtl,
      byte[] over,
      Predicate<@Nullable Entry> overNear) {
    List<Object> ids = List.of(call.id());
    long evictions = node.history.ownEvictions(call.tags());
    BooleanSupplier cleared = () -> node.history.ownEvictions(call.tags()) != evictions;
    if (!node.hasFleet()) {
      // With nobody to tell, it is over before its caller can start another.
      return writeNear(call, entry, overNear, cleared, 1);
    }
    boolean conditional = over != Store.ANY_ENTRY;
    if (cache.tiers(call) == Tiers.NEAR || entry.isLocal()) {
      return inLine(
          ids,
          place -> {
            BooleanSupplier passed =
                () -> cleared.getAsBoolean() || (!conditional && !place.isLast());
            return place.turn.thenCompose(turn -> writeNear(call, entry, overNear, passed, 1));
          });
    }
    return inLine(
        ids,
        place -> {
          SharedTier.Put put = cache.shared.preparePut(call, ownTtl);
          // Under the wrong tokens, two conditional puts could both win.
          CompletableFuture<Boolean> ready =
              put != null && conditional ? put.hasTokens() : completedFuture(true);
          return ready
              .thenCombine(place.turn, (hasTokens, turn) -> hasTokens)
              .thenCompose(
                  hasTokens -> {
                    BooleanSupplier wanted = () -> !cleared.getAsBoolean();
                    boolean possible = put != null && hasTokens;
                    if (put != null && hasTokens && wanted.getAsBoolean()) {
                      return acknowledged(call, put.send(entry, over, wanted, place::leave));
                    }
                    if (!conditional) {
                      return place.leaveAfter(send(ids).thenApply(evicted -> true));
                    }
                    return possible ? completedFuture(false) : failedFuture(undecided());
                  });
        });
  }

  private <T> CompletableFuture<T> inLine(
      List<Object> ids, Function<WriteOrder.Place, CompletableFuture<T>> write) {
    WriteOrder.Place place = order.enter(ids);
    return node.owing(
        completedFuture(place).thenCompose(write).whenComplete((value, failure) -> place.leave()));
  }

  // The near tier is left to the next read: only Redis knows which of two puts came last.
  private CompletableFuture<Boolean> acknowledged(KeyCall call, CompletableFuture<Boolean> write) {
    return write.thenApply(
        stored -> {
          cache.counters.add(Count.INVALIDATIONS_SENT);
          cache.drop(call.id());
          return stored;
        });
  }

  private CompletableFuture<Boolean> orEvict(KeyCall call, CompletableFuture<Boolean> write) {
    return write.exceptionallyCompose(
        failure -> invalidate(List.of(call.id())).thenApply(evicted -> true));
  }

  // The reservation shows whether another node's write came after this one's message. One that a
  // later write of this node has passed only evicts.
  private CompletableFuture<Boolean> writeNear(
      KeyCall call,
      PendingEntry pending,
      Predicate<@Nullable Entry> expected,
      BooleanSupplier passed,
      int attempt) {
    Reservation reservation = cache.near.reserve(call.id());
    Entry entry =
        pending.toEntry(
            node.tokens.of(call.tags()),
            node.bus.session(call.name()),
            node.time.running() + node.maxStaleness);
    return publish(List.of(call.id()))
        .thenCompose(
            published -> {
              boolean stored =
                  !passed.getAsBoolean() && install(call, reservation, entry, expected);
              cache.near.release(reservation);
              if (stored || !expected.test(cache.near.table().get(call.id()))) {
                return completedFuture(stored);
              }
              if (attempt < TRIES && !passed.getAsBoolean()) {
                return writeNear(call, pending, expected, passed, attempt + 1);
              }
              cache.drop(call.id());
              return completedFuture(true);
            });
  }

  private boolean install(
      KeyCall call, Reservation reservation, Entry entry, Predicate<@Nullable Entry> expected) {
    cache.announce(call.id());
    return cache.near.write(reservation, entry, node.time.now(), expected);
  }

  private CompletableFuture<Void> publish(List<Object> ids) {
    cache.counters.of(Count.INVALIDATIONS_SENT).add(ids.size());
    Set<String> names = new LinkedHashSet<>();
    Set<String> cleared = new HashSet<>();
    for (Object id : ids) {
      if (!(id instanceof UncachedKey key)) {
        names.add(cache.keys.name(id));
      } else if (key.mayEqualOthers()) {
        // Its entry cannot be named, so it goes with all the others.
        cleared.add(cache.keys.clearTag(key.scope()));
      }
    }
    CompletableFuture<Void> sent =
        names.isEmpty() ? Futures.done() : node.bus.invalidate(List.copyOf(names));
    for (String tag : cleared) {
      sent = CompletableFuture.allOf(sent, node.evictTag(tag).thenRun(cache.near.table()::cleared));
    }
    return sent;
  }
}
