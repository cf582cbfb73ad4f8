package dev.corral.engine.internal.support;

import dev.corral.engine.spi.LogLimit;
import dev.corral.monitor.CacheListener;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One listener, kept from harming calls. It hears events on the caller's thread, where it can open
 * a span around the loader. Once it has blocked there it is interrupted, and from then on it hears
 * them on a thread of its own, or not at all while it is far behind.
 */
final class GuardedListener {
  private static final Logger log = LoggerFactory.getLogger(GuardedListener.class);
  private static final long LOOK_EVERY = 100 * Time.MILLI;
  // Looks are counted, not time, so that a pause of the whole process is nobody's fault.
  private static final int LOOKS_WHILE_WAITING = 5;
  private static final int LOOKS_WHILE_RUNNING = 20;
  private static final int MOST_QUEUED = 10_000;

  private final CacheListener listener;
  private final Executor ownThread;
  private final Set<Visit> visits = ConcurrentHashMap.newKeySet();
  private final LogLimit problems = new LogLimit();
  private volatile boolean hasBlocked;

  GuardedListener(CacheListener listener, Threads threads) {
    this.listener = listener;
    ownThread =
        threads.serial(
            "corral-listener",
            MOST_QUEUED,
            () -> report("is too far behind, and misses events", null));
    threads.every(LOOK_EVERY, () -> visits.forEach(Visit::look));
  }

  void tell(Consumer<CacheListener> event) {
    run(!hasBlocked, () -> event.accept(listener));
  }

  void tellLater(Consumer<CacheListener> event) {
    run(false, () -> event.accept(listener));
  }

  CacheListener.Load loadStarted(String cache, int keys) {
    boolean here = !hasBlocked;
    AtomicReference<CacheListener.@Nullable Load> observer = new AtomicReference<>();
    run(here, () -> observer.set(listener.loadStarted(cache, keys)));
    return new CacheListener.Load() {
      @Override
      public void leftThread() {
        // What it opened on a thread, it closes there.
        run(here, () -> Optional.ofNullable(observer.get()).ifPresent(load -> load.leftThread()));
      }

      @Override
      public void ended(@Nullable Throwable failure) {
        run(
            !hasBlocked,
            () -> Optional.ofNullable(observer.get()).ifPresent(load -> load.ended(failure)));
      }
    };
  }

  private void run(boolean here, Runnable event) {
    if (!here) {
      ownThread.execute(() -> swallowing(event));
      return;
    }
    Visit visit = new Visit();
    visits.add(visit);
    swallowing(event);
    visits.remove(visit);
    visit.thread.leave();
  }

  private void swallowing(Runnable event) {
    try {
      event.run();
    } catch (Throwable thrown) {
      report("threw", thrown);
    }
  }

  private void report(String problem, @Nullable Throwable cause) {
    if (problems.isNew(problem)) {
      log.warn(
          "The cache listener {} {}. This is logged once. See docs/troubleshooting.md#a-listener-misbehaves.",
          listener.getClass().getName(),
          problem,
          cause);
    }
  }

  /** A caller's thread inside the listener. */
  private final class Visit {
    private final Interruptible thread = new Interruptible();
    private int looks;

    // A new object's first identity hash is a call into the JVM.
    @Override
    public int hashCode() {
      return thread.owner().hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    void look() {
      int patience =
          !thread.isWaiting() ? LOOKS_WHILE_RUNNING : hasBlocked ? 0 : LOOKS_WHILE_WAITING;
      if (++looks > patience) {
        hasBlocked = true;
        report("blocked a call, and now hears events on a thread of its own", null);
        thread.interrupt();
      }
    }
  }
}
