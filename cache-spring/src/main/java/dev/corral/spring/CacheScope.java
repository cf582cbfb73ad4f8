package dev.corral.spring;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A bean that keeps apart the entries of tenants, or of any other scope. The scope is part of each
 * key, and a {@code clear} within one spares the others.
 *
 * <p>Without this bean, each of Hibernate's tenants has its own entries, and writes reach them all.
 */
@FunctionalInterface
public interface CacheScope {

  /** The calling thread's scope in the named cache, or null for none. Called on every access. */
  @Nullable String current(String cacheName);

  /**
   * Runs a load that has moved to another thread, such as a background refresh, in its caller's
   * scope. The default suits a scope that follows from the security context, the MDC or a thread
   * local registered with Micrometer's {@code ContextRegistry}, which Corral carries over itself. A
   * load that would run in the wrong scope fails instead.
   */
  default void within(String scope, Runnable load) {
    load.run();
  }

  /** The scope that a thread local holds, in all caches but the global ones. */
  static CacheScope of(ThreadLocal<String> holder, String... globalCaches) {
    Set<String> global = Set.copyOf(List.of(globalCaches));
    return new CacheScope() {
      @Override
      public @Nullable String current(String cacheName) {
        return global.contains(cacheName) ? null : holder.get();
      }

      @Override
      public void within(String scope, Runnable load) {
        String before = holder.get();
        holder.set(scope);
        try {
          load.run();
        } finally {
          if (before == null) {
            holder.remove();
          } else {
            holder.set(before);
          }
        }
      }
    };
  }
}
