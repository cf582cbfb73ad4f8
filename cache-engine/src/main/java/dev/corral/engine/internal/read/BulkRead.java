package dev.corral.engine.internal.read;

import static java.util.Objects.requireNonNull;

import dev.corral.Tiers;
import dev.corral.engine.internal.call.CallOptions;
import dev.corral.engine.internal.call.CallRunner;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.key.UncachedKey;
import dev.corral.engine.internal.load.Load;
import dev.corral.engine.internal.load.LoaderRun;
import dev.corral.engine.internal.near.Reservation;
import dev.corral.engine.internal.read.ReadResult.Done;
import dev.corral.engine.internal.read.ReadResult.MustLoad;
import dev.corral.engine.internal.read.ReadResult.Wait;
import dev.corral.engine.spi.Futures;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * {@code getAll}: a {@link KeyRead} for each key of a batch at once, so that their commands travel
 * together. The keys that it wins are loaded and filled before it waits for any of the rest, which
 * is why two calls with overlapping keys cannot deadlock.
 */
@SuppressWarnings("unchecked") // Each call is made from a K, and its format vouches for V.
public final class BulkRead<K, V> {
  public static final int BATCH = 1000;

  private final CacheReader reader;
  private final CacheCore cache;
  private final CallOptions options;
  private final CallRunner runner;
  private final Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader;
  // Filled before any step runs, and then only read.
  private Map<Object, Answer> byId = Map.of();

  /** One distinct key, and in the end its value. */
  private static final class Answer {
    final Object key;
    final Object id;
    @Nullable Object value;
    boolean known;

    Answer(Object key, Object id) {
      this.key = key;
      this.id = id;
    }
  }

  public BulkRead(
      CacheReader reader,
      CallOptions options,
      CallRunner runner,
      Function<Set<K>, ? extends CompletionStage<? extends Map<K, ? extends V>>> loader) {
    this.reader = reader;
    this.options = options;
    this.runner = runner;
    this.loader = loader;
    cache = reader.cache;
  }

  /** Call it once. */
  public CompletableFuture<Map<K, V>> getAll(Iterable<? extends K> keys) {
    // A bad key is refused before anything is loaded.
    List<K> asked = new ArrayList<>();
    keys.forEach(asked::add);
    List<Answer> answers = new ArrayList<>(asked.size());
    List<Answer> distinct = new ArrayList<>(asked.size());
    byId = new HashMap<>(2 * asked.size());
    for (K key : asked) {
      Answer answer = new Answer(key, cache.keys.identity(options, key));
      Answer earlier = byId.putIfAbsent(answer.id, answer);
      answers.add(earlier != null ? earlier : answer);
      if (earlier == null) {
        distinct.add(answer);
      }
    }
    return batches(distinct, 0)
        .whenComplete((done, failure) -> reader.controls.leave(runner))
        .thenApply(
            done -> {
              Map<K, V> found = new LinkedHashMap<>(asked.size() * 4 / 3 + 1);
              for (int i = 0; i < asked.size(); i++) {
                Object value = answers.get(i).value;
                if (value != null) {
                  found.put(asked.get(i), (V) value);
                }
              }
              return found;
            });
  }

  // A loop while batches finish at once, so that a million near hits do not deepen the stack.
  private CompletableFuture<Void> batches(List<Answer> all, int first) {
    for (int from = first; from < all.size(); from += BATCH) {
      int to = Math.min(all.size(), from + BATCH);
      List<Answer> answers = all.subList(from, to);
      List<KeyRead> batch = new ArrayList<>(answers.size());
      for (Answer answer : answers) {
        KeyCall call = cache.keys.call(options, runner, answer.key, answer.id);
        batch.add(new KeyRead(reader, call, true));
      }
      CompletableFuture<Void> done =
          findAll(batch, answers)
              .thenCompose(found -> readRest(batch, answers))
              .thenRun(() -> reader.refreshIfDue(batch, this::reread))
              .thenCompose(read -> verify(batch));
      if (!done.isDone() || done.isCompletedExceptionally()) {
        return done.thenCompose(read -> batches(all, to));
      }
    }
    return Futures.done();
  }

  private CompletableFuture<Void> verify(List<KeyRead> batch) {
    return Futures.each(
        reader.verifier.isOn() ? batch : List.<KeyRead>of(),
        read -> reader.verify(read, () -> load(List.of(read.call())).thenApply(one -> one.get(0))));
  }

  /** Takes what the near tier and one command to Redis give. It may miss keys that Redis has. */
  private CompletableFuture<Void> findAll(List<KeyRead> batch, List<Answer> answers) {
    int[] places = new int[batch.size()];
    List<KeyCall> calls = new ArrayList<>(batch.size());
    for (int i = 0; i < batch.size(); i++) {
      KeyRead read = batch.get(i);
      if (!reader.writer.isWriting(read.call())
          && !keep(answers.get(i), read.fromNear())
          && read.readsRedis()) {
        places[calls.size()] = i;
        calls.add(read.call());
      }
    }
    if (calls.size() < 2 || cache.tiers != Tiers.BOTH) {
      return Futures.done();
    }
    List<Reservation> held = new ArrayList<>(calls.size());
    calls.forEach(call -> held.add(cache.near.reserve(call.id())));
    return cache
        .shared
        .readAll(
            calls,
            (found, i) -> {
              KeyRead read = batch.get(places[i]);
              if (found.isMiss()) {
                read.hasSeen(found);
              }
              keep(answers.get(places[i]), read.fromRedis(found, held.get(i)));
            })
        .whenComplete((done, failure) -> held.forEach(cache.near::release));
  }

  private static boolean keep(Answer answer, @Nullable Done done) {
    if (done != null) {
      answer.value = done.value();
      answer.known = true;
    }
    return done != null;
  }

  private Answer answerTo(KeyCall call) {
    return requireNonNull(byId.get(call.id()));
  }

  private CompletableFuture<Void> readRest(List<KeyRead> batch, List<Answer> answers) {
    Map<KeyRead, Supplier<CompletableFuture<ReadResult>>> rest = new LinkedHashMap<>();
    for (int i = 0; i < batch.size(); i++) {
      if (!answers.get(i).known) {
        rest.put(batch.get(i), batch.get(i)::start);
      }
    }
    return rest.isEmpty() ? Futures.done() : round(rest);
  }

  private CompletableFuture<Void> round(
      Map<KeyRead, Supplier<CompletableFuture<ReadResult>>> next) {
    Map<KeyRead, CompletableFuture<ReadResult>> results = new LinkedHashMap<>();
    next.forEach((read, step) -> results.put(read, Futures.attempt(step::get)));
    return Futures.all(results.values())
        .handle((all, failure) -> sort(results, failure))
        .thenCompose(Function.identity());
  }

  private CompletableFuture<Void> sort(
      Map<KeyRead, CompletableFuture<ReadResult>> results, @Nullable Throwable failure) {
    List<Load> loads = new ArrayList<>();
    Map<KeyRead, Wait> waits = new LinkedHashMap<>();
    results.forEach(
        (read, future) -> {
          ReadResult result = future.isCompletedExceptionally() ? null : future.join();
          if (result instanceof Done done) {
            keep(answerTo(read.call()), done);
          } else if (result instanceof MustLoad duty) {
            loads.add(duty.load());
          } else if (result instanceof Wait wait) {
            waits.put(read, wait);
          }
        });
    if (failure != null) {
      loads.forEach(Load::abandon);
    } else {
      reader.refreshIfDue(waits.keySet(), this::reread);
    }
    // Permits first, or one would lie idle for as long as another caller's load takes.
    return (failure != null ? CompletableFuture.<Void>failedFuture(failure) : fill(loads))
        .thenCompose(loaded -> await(waits, true))
        .thenCompose(permitted -> await(waits, false))
        .whenComplete(
            (done, thrown) -> {
              if (thrown != null) {
                waits.values().forEach(wait -> wait.over().cancel(false));
              }
            });
  }

  private CompletableFuture<Void> await(Map<KeyRead, Wait> all, boolean forPermit) {
    Map<KeyRead, Wait> waits = new LinkedHashMap<>(all);
    waits.values().removeIf(wait -> wait.forPermit() != forPermit);
    if (waits.isEmpty()) {
      return Futures.done();
    }
    Map<KeyRead, Supplier<CompletableFuture<ReadResult>>> next = new LinkedHashMap<>();
    waits.forEach((read, wait) -> next.put(read, wait.next()));
    return reader.pause(runner, waits.values()).thenCompose(over -> round(next));
  }

  private CompletableFuture<Void> fill(List<Load> loads) {
    if (loads.isEmpty()) {
      return Futures.done();
    }
    return new LoaderRun(cache, reader.controls, loads)
        .run(() -> load(loads.stream().map(Load::call).toList()))
        .thenAccept(
            loaded -> {
              for (int i = 0; i < loads.size(); i++) {
                answerTo(loads.get(i).call()).value = loaded.get(i);
              }
            });
  }

  private CompletableFuture<List<@Nullable Object>> load(List<KeyCall> calls) {
    Set<K> keys = new LinkedHashSet<>();
    calls.forEach(call -> keys.add((K) call.key()));
    return CacheReader.<Map<K, ? extends V>>started(loader.apply(Collections.unmodifiableSet(keys)))
        .thenApply(loaded -> inOrder(calls, loaded));
  }

  // By identity, since a loader may well answer 1 with 1L, or an array with an equal one.
  private List<@Nullable Object> inOrder(
      List<KeyCall> calls, @Nullable Map<K, ? extends V> loaded) {
    requireNonNull(loaded, "The bulk loader returned null. Return an empty map instead.");
    Map<Object, Object> values = new HashMap<>();
    loaded.forEach((key, value) -> values.put(cache.keys.probe(options, key), value));
    return calls.stream()
        .<@Nullable Object>map(
            call ->
                call.id() instanceof UncachedKey ? loaded.get(call.key()) : values.get(call.id()))
        .toList();
  }

  private CompletableFuture<?> reread(CallOptions background, CallRunner next, Set<Object> keys) {
    return new BulkRead<K, V>(reader, background, next, loader).getAll((Set<K>) keys);
  }
}
