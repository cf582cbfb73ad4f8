package dev.corral.spring.internal.tx;

import dev.corral.UncacheableValueException;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import dev.corral.engine.spi.Hit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.CollectionUtils;

/**
 * What one transaction has done to the caches.
 *
 * <p>Nothing here reaches another caller before the commit, and until then the transaction itself
 * bypasses what it has changed. Loads are stored under the transaction's starting moment, so the
 * engine refuses those that an invalidation has overtaken. If the outcome is in doubt, puts become
 * evictions. Thread-safe, since a future may report after the transaction has ended.
 */
public final class TransactionBuffer {
  private static final Logger log = LoggerFactory.getLogger(TransactionBuffer.class);

  /** A batch job may read without end, so further loads are simply not stored. */
  private static final int MOST_LOADS = 1_000;

  /** Each load takes round trips to store. The rest follow in the background, fenced as these. */
  private static final int LOADS_STORED_AT_ONCE = 8;

  /** How a transaction ended. */
  enum Outcome {
    COMMITTED,
    ROLLED_BACK,
    UNKNOWN
  }

  private record EntryId(String cache, Object identity) {}

  private record Area(String cache, @Nullable String scope) {}

  private record Tag(String name) {}

  private record Loaded(
      CacheView<Object, Object> view, Object key, @Nullable Object value, long moment) {}

  /** A deferred put: a value that nobody can change any more, and the way to store it. */
  public record Put(@Nullable Object value, Runnable store) {}

  /**
   * @param put null for an invalidation
   * @param always whether a rollback invalidates too
   */
  private record Change(
      @Nullable ScopedCache scoped, @Nullable Object key, @Nullable Put put, boolean always) {}

  private final Engine engine;
  private final boolean estimated;
  private final boolean readOnly;
  private final boolean threadBound;

  /** By {@link EntryId}, {@link Area} or {@link Tag}, in the order of each one's last change. */
  private final Map<Object, Change> changes = new LinkedHashMap<>();

  private final Map<EntryId, Loaded> loads = new LinkedHashMap<>();
  private final CompletableFuture<Void> settled = new CompletableFuture<>();
  private volatile OptionalLong began;
  private boolean changedTags;
  private int suspensions;
  private int undoneParts;
  private volatile @Nullable Outcome outcome;

  /**
   * Opens a buffer.
   *
   * @param began empty if what the transaction reads cannot be dated, and so is never stored
   * @param estimated whether the transaction may have begun long after {@code began}
   */
  TransactionBuffer(
      Engine engine, OptionalLong began, boolean estimated, boolean readOnly, boolean threadBound) {
    this.estimated = estimated;
    this.engine = engine;
    this.began = began;
    this.readOnly = readOnly;
    this.threadBound = threadBound;
  }

  /** Whether the transaction lives on its thread, where its loads must therefore run. */
  public boolean isThreadBound() {
    return threadBound;
  }

  public boolean isOver() {
    return outcome != null;
  }

  /** Whether what it has read is known by now to be committed. */
  public boolean isSound() {
    return began.isPresent() && (readOnly || outcome == Outcome.COMMITTED);
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  /** How often it has rolled back to a savepoint. */
  public synchronized int undoneParts() {
    return undoneParts;
  }

  /** How often it has been set aside for work that commits by itself. */
  public synchronized int suspensions() {
    return suspensions;
  }

  synchronized void suspended() {
    suspensions++;
  }

  /** Whether its loads see only committed data, so that others may wait for them. */
  public synchronized boolean readsCommitted() {
    return readOnly && began.isPresent() && changes.isEmpty();
  }

  /**
   * Whether its start is an estimate, and one of the keys has been invalidated since. It may then
   * be older or younger than that invalidation, so it can neither give a load nor take another's.
   */
  public boolean isInDoubt(CacheView<Object, Object> view, Collection<Object> keys) {
    return estimated && !keys.stream().allMatch(dated(view)::unchanged);
  }

  /** The moment at which it began, unless that is unknown or an estimate. */
  public OptionalLong knownStart() {
    return estimated ? OptionalLong.empty() : began;
  }

  /** Improves an estimated start. */
  void beganNoEarlierThan(long moment) {
    began.ifPresent(known -> began = OptionalLong.of(Math.max(known, moment)));
  }

  /** Runs the action once the transaction's changes and loads have reached the caches. */
  public void whenSettled(Runnable action) {
    settled.thenRun(action);
  }

  /** The view for a load that {@link #readsCommitted may be shared}. */
  public CacheView<Object, Object> dated(CacheView<Object, Object> view) {
    return view.fromSnapshot(began.orElseThrow());
  }

  public synchronized boolean hasChanges() {
    return !changes.isEmpty();
  }

  /** Whether the transaction has changed the key, so that its entry is out of date there. */
  public boolean hasChanged(ScopedCache scoped, Object key) {
    List<Object> marks = marks(scoped, key);
    if (marks.isEmpty()) {
      return false;
    }
    synchronized (this) {
      return marks.stream().anyMatch(changes::containsKey);
    }
  }

  /** The put that the commit will leave under the key, if the last change to it is one. */
  public @Nullable Put pending(ScopedCache scoped, Object key) {
    List<Object> marks = marks(scoped, key);
    Put last = null;
    synchronized (this) {
      if (!marks.isEmpty() && changes.containsKey(marks.get(0))) {
        for (Map.Entry<Object, Change> change : changes.entrySet()) {
          last = marks.contains(change.getKey()) ? change.getValue().put() : last;
        }
      }
    }
    return last;
  }

  /** What a change that reaches the key is filed under, beginning with the key's own entry. */
  private List<Object> marks(ScopedCache scoped, Object key) {
    boolean tags;
    synchronized (this) {
      if (changes.isEmpty()) {
        return List.of();
      }
      tags = changedTags;
    }
    List<Object> marks = new ArrayList<>();
    marks.add(id(scoped, key));
    marks.add(new Area(scoped.cache(), null));
    marks.add(new Area(scoped.cache(), scoped.scope()));
    if (tags) {
      scoped.view().tagsOf(key).forEach(tag -> marks.add(new Tag(tag)));
    }
    return marks;
  }

  public void evict(ScopedCache scoped, Object key, boolean always) {
    record(id(scoped, key), new Change(scoped, key, null, always));
  }

  public void clear(ScopedCache scoped, boolean always) {
    record(new Area(scoped.cache(), scoped.scope()), new Change(scoped, null, null, always));
  }

  public synchronized void evictTag(String tag, boolean always) {
    changedTags = true;
    record(new Tag(tag), new Change(null, null, null, always));
  }

  public void put(ScopedCache scoped, Object key, Put put) {
    record(id(scoped, key), new Change(scoped, key, put, false));
  }

  /** Defers storing what the transaction loaded. */
  public void loaded(ScopedCache scoped, Object key, @Nullable Object value) {
    if (began.isEmpty() || hasChanged(scoped, key)) {
      return;
    }
    EntryId id = id(scoped, key);
    Object copy = value == null ? null : scoped.view().detach(value);
    synchronized (this) {
      if (loads.size() < MOST_LOADS || loads.containsKey(id)) {
        loads.put(id, new Loaded(scoped.view(), key, copy, engine.moment()));
      }
    }
  }

  /** What the transaction loaded earlier, if an entry that held it would still be served. */
  public @Nullable Hit<Object> recall(ScopedCache scoped, Object key) {
    Loaded loaded;
    synchronized (this) {
      loaded = loads.isEmpty() ? null : loads.get(id(scoped, key));
    }
    if (loaded == null) {
      return null;
    }
    CacheView<Object, Object> view = scoped.view();
    Object value = loaded.value();
    Duration life = value == null ? view.spec().nullTtl() : view.spec().ttl();
    // Moments are nanoseconds.
    if (engine.moment() - loaded.moment() >= life.toNanos()
        || view.spec().expireAt() != null
        || !loaded.view().tagsOf(key).containsAll(view.tagsOf(key))
        || !dated(loaded.view()).unchanged(key)) {
      return null;
    }
    try {
      return new Hit<>(value == null ? null : view.detach(value));
    } catch (UncacheableValueException ofAnotherType) {
      return null;
    }
  }

  /** Part of the work was undone, and any value may stem from that part. */
  synchronized void rolledBackToSavepoint() {
    undoneParts++;
    loads.clear();
    changes.replaceAll((what, c) -> new Change(c.scoped(), c.key(), null, c.always()));
  }

  /** The first outcome counts. */
  synchronized void end(Outcome how) {
    if (outcome == null) {
      outcome = how;
    }
  }

  synchronized boolean isEmpty() {
    return changes.isEmpty() && loads.isEmpty();
  }

  /** Carries out what the outcome calls for. Blocks, and never throws: the commit has happened. */
  public void settle() {
    runAll(drain());
    settled.complete(null);
  }

  private static void runAll(List<Runnable> actions) {
    for (Runnable action : actions) {
      try {
        action.run();
      } catch (RuntimeException e) {
        log.warn(
            "A cache could not be updated after its transaction: {} (see docs/troubleshooting.md#an-eviction-may-be-lost)",
            e.getMessage());
      }
    }
  }

  private synchronized List<Runnable> drain() {
    Map<Area, List<Object>> batches = new HashMap<>();
    List<Runnable> evictions = new ArrayList<>();
    List<Runnable> inOrder = new ArrayList<>();
    Set<Area> cleared = new HashSet<>();
    changes.forEach(
        (what, change) -> {
          if (outcome == Outcome.ROLLED_BACK && !change.always()) {
            return;
          }
          if (what instanceof Tag tag) {
            if (CollectionUtils.lastElement(inOrder) instanceof TagBatch batch) {
              batch.tags().add(tag.name());
            } else {
              inOrder.add(new TagBatch(engine, new ArrayList<>(List.of(tag.name()))));
            }
            return;
          }
          ScopedCache scoped = Objects.requireNonNull(change.scoped());
          if (change.key() == null) {
            inOrder.add(scoped.view()::clear);
          } else if (!stillNames(scoped.view(), change.key(), (EntryId) what)) {
            // The entry can no longer be named, so it goes with all the others.
            if (cleared.add(new Area(scoped.cache(), scoped.scope()))) {
              evictions.add(scoped.view()::clear);
            }
          } else if (change.put() != null && outcome == Outcome.COMMITTED) {
            inOrder.add(change.put().store());
          } else {
            List<Object> batch =
                batches.computeIfAbsent(
                    new Area(scoped.cache(), scoped.scope()), area -> new ArrayList<>());
            if (batch.isEmpty()) {
              evictions.add(() -> scoped.view().evictAll(batch));
            }
            batch.add(change.key());
          }
        });
    evictions.addAll(inOrder);
    if (outcome == Outcome.COMMITTED) {
      loads.keySet().removeIf(changes::containsKey);
      List<Runnable> stores = new ArrayList<>();
      loads.forEach((id, loaded) -> stores.add(() -> store(id, loaded)));
      int atOnce = Math.min(stores.size(), LOADS_STORED_AT_ONCE);
      evictions.addAll(stores.subList(0, atOnce));
      if (stores.size() > atOnce) {
        evictions.add(
            () -> engine.executor().execute(() -> runAll(stores.subList(atOnce, stores.size()))));
      }
    }
    changes.clear();
    loads.clear();
    return evictions;
  }

  private void store(EntryId id, Loaded loaded) {
    if (stillNames(loaded.view(), loaded.key(), id)) {
      dated(loaded.view()).offer(loaded.key(), loaded.value());
    }
  }

  private synchronized void record(Object what, Change change) {
    Change earlier = changes.remove(what);
    // A change that is reported after the end was not part of what a rollback undid.
    boolean always = change.always() || isOver() || (earlier != null && earlier.always());
    changes.put(what, new Change(change.scoped(), change.key(), change.put(), always));
  }

  /** False if the caller has changed the key object since, as a loop that reuses one does. */
  private static boolean stillNames(CacheView<Object, Object> view, Object key, EntryId id) {
    try {
      return view.identity(key).equals(id.identity());
    } catch (RuntimeException noLongerAKey) {
      return false;
    }
  }

  private static EntryId id(ScopedCache scoped, Object key) {
    return new EntryId(scoped.cache(), scoped.view().identity(key));
  }
}
