package dev.corral.manual;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/** Readers on a thread each, who all arrive before the database answers any of them. */
final class Crowd {
  private final Repository repository;
  private final List<CompletableFuture<Product>> answers = new ArrayList<>();

  /** Stalls the database, and returns when every reader has an answer or is waiting for one. */
  Crowd(Repository repository, int readers, IntFunction<Product> read) {
    this.repository = repository;
    repository.stall();
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < readers; i++) {
      int reader = i;
      answers.add(
          CompletableFuture.supplyAsync(
              () -> read.apply(reader), task -> threads.add(new Thread(task))));
    }
    threads.forEach(Thread::start);
    await()
        .pollInterval(Duration.ofMillis(10))
        .until(() -> threads.stream().noneMatch(Crowd::isBusy));
  }

  long waiting() {
    return answers.stream().filter(answer -> !answer.isDone()).count();
  }

  /** Lets the database answer, and returns what the readers got. */
  List<Product> finish() {
    repository.resume();
    return answers.stream().map(CompletableFuture::join).toList();
  }

  private static boolean isBusy(Thread thread) {
    Thread.State state = thread.getState();
    return state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED;
  }
}
