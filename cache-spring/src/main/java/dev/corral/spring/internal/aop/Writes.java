package dev.corral.spring.internal.aop;

import dev.corral.spring.internal.cache.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a run does to the caches once it has a result. Every condition, key and tag is worked out
 * before the first write starts, since that may finish on a thread with other thread locals.
 */
final class Writes {
  private final Call call;
  private final Mode mode;
  private final List<Futures.Work<Void>> writes = new ArrayList<>();

  Writes(Call call, Mode mode) {
    this.call = call;
    this.mode = mode;
  }

  void add(Futures.Work<Void> write) {
    writes.add(write);
  }

  /** With {@code doubted}, the value may be uncommitted, so the key is evicted instead. */
  void put(Step put, @Nullable Object seen, @Nullable Object value, boolean doubted) {
    if (!put.applies(seen) || put.vetoes(seen)) {
      return;
    }
    Object key = put.key(seen);
    for (Site site : put.sites()) {
      if (mode.workedApart()) {
        add(() -> site.evict(List.of(key), false, mode.in(null)));
      }
      add(() -> doubted ? site.evict(List.of(key), false, mode) : site.put(key, value, mode));
    }
  }

  /** Evicts what the step names, whatever its condition. */
  void evict(Step step, @Nullable Object seen) {
    for (Mode each : mode.workedApart() ? List.of(mode.in(null), mode) : List.of(mode)) {
      if (step.operation().kind() == Operation.Kind.EVICT_TAGS) {
        for (String tag : step.tags(seen)) {
          add(() -> call.plan().caches().evictTag(tag, each.tx(), each.blocksAfter()));
        }
      } else {
        List<Object> keys = step.keys(seen);
        step.sites().forEach(site -> add(() -> site.evict(keys, false, each)));
      }
    }
  }

  /** Carries them out in order, up to the first failure. */
  CompletableFuture<Void> start() {
    return Futures.each(writes, Futures::attempt);
  }
}
