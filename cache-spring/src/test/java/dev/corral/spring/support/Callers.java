package dev.corral.spring.support;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Calls that run at once, each on a thread of its own. */
public final class Callers<T> {
  private final List<Thread> threads = new ArrayList<>();
  private final List<CompletableFuture<T>> results = new ArrayList<>();

  private Callers() {}

  public static <T> Callers<T> start(int count, IntFunction<T> call) {
    Callers<T> callers = new Callers<>();
    for (int i = 0; i < count; i++) {
      int index = i;
      callers.results.add(
          CompletableFuture.supplyAsync(
              () -> call.apply(index), task -> callers.threads.add(new Thread(task))));
    }
    callers.threads.forEach(Thread::start);
    return callers;
  }

  public static <T> Callers<T> one(Supplier<T> call) {
    return start(1, index -> call.get());
  }

  /** Returns once every caller has been seen waiting for a while. */
  public Callers<T> awaitWaiting() {
    await()
        .pollInterval(Duration.ofMillis(10))
        .during(Duration.ofMillis(100))
        .until(
            () ->
                threads.stream()
                    .map(Thread::getState)
                    .allMatch(
                        state ->
                            state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING));
    return this;
  }

  public List<T> results() {
    return results.stream().map(result -> result.orTimeout(20, TimeUnit.SECONDS).join()).toList();
  }

  public T result() {
    return results().get(0);
  }

  public List<Throwable> failures() {
    return results.stream()
        .map(
            result ->
                result
                    .orTimeout(20, TimeUnit.SECONDS)
                    .handle((value, failure) -> failure == null ? null : failure.getCause())
                    .join())
        .toList();
  }
}
