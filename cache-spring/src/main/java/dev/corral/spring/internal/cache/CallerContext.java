package dev.corral.spring.internal.cache;

import dev.corral.engine.spi.Futures;
import dev.corral.spring.CacheScope;
import io.micrometer.context.ContextRegistry;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import io.micrometer.context.integration.Slf4jThreadLocalAccessor;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.springframework.context.i18n.LocaleContextThreadLocalAccessor;

/**
 * What a load needs of its caller when it runs on another thread: the MDC, the locale, the scope,
 * and each thread local in Micrometer's registry, where Spring Security puts its own. A transaction
 * is never among them.
 */
public final class CallerContext {
  private static final ContextSnapshotFactory REGISTERED =
      ContextSnapshotFactory.builder().clearMissing(true).build();
  private static final ContextSnapshotFactory BUILT_IN =
      ContextSnapshotFactory.builder()
          .clearMissing(true)
          .contextRegistry(
              new ContextRegistry()
                  .registerThreadLocalAccessor(new Slf4jThreadLocalAccessor())
                  .registerThreadLocalAccessor(new LocaleContextThreadLocalAccessor()))
          .build();

  private final ContextSnapshot builtIn = BUILT_IN.captureAll();
  private final ContextSnapshot registered = REGISTERED.captureAll();
  private final Thread home = Thread.currentThread();
  private final SpringCache named;
  private final CacheScope hook;
  private final String cache;
  private final @Nullable String scope;

  CallerContext(SpringCache named, @Nullable String scope) {
    this.named = named;
    this.hook = named.scopeHook();
    this.cache = named.getName();
    this.scope = scope;
  }

  /** Starts the work on this thread, in the caller's context, whomever the thread serves by now. */
  public <T> CompletableFuture<T> start(Futures.Work<T> work) {

    AtomicReference<CompletableFuture<T>> started = new AtomicReference<>();
    Runnable load =
        () -> {
          boolean inScope = inScope();
          if (!inScope
              && !home.equals(Thread.currentThread())
              && !InferredScope.isOfUnknownCaller(scope)) {
            named.loadLeftScope();
          }
          if (inScope || hook instanceof InferredScope) {
            started.set(Futures.attempt(work));
          }
        };
    run(load);
    CompletableFuture<T> result = started.get();
    return result != null
        ? result
        : Futures.failed(
            new IllegalStateException(
                "A load for cache '"
                    + cache
                    + "' moved to another thread, where the CacheScope differs from its caller's. Implement CacheScope.within, or use CacheScope.of(threadLocal)."));
  }

  /** Runs the task on this thread, with as much of the caller's context as can be restored. */
  public void run(Runnable task) {
    String wanted = scope;
    builtIn.wrap(registered.wrap(wanted == null ? task : () -> hook.within(wanted, task))).run();
  }

  /** Whether this thread is in the caller's scope. */
  public boolean inScope() {
    try {
      return Objects.equals(hook.current(cache), scope);
    } catch (RuntimeException lacksContext) {
      return false;
    }
  }
}
