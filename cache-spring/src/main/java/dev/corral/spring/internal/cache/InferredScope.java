package dev.corral.spring.internal.cache;

import dev.corral.spring.CacheScope;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A scope that Corral has worked out, and the application has not declared. It cannot be restored
 * on another thread. A load there runs all the same, as it would without Corral, and is not stored.
 */
public interface InferredScope extends CacheScope {
  /** Marks a scope {@link #ofUnknownCaller}, also within a longer one. */
  String UNKNOWN_CALLER = "~unknown:";

  /**
   * The scopes in which a write outdates entries, besides its own.
   *
   * @param tenantless the scope that the writer would have without its tenant
   * @param everyScope whether any other may hold the same data too
   */
  record Reach(@Nullable String tenantless, boolean everyScope) {}

  /**
   * Whether it parts tenants whom the application's own caching does not. Nothing then says which
   * data they share, so a write has a {@link #reach}.
   */
  boolean partsTenants();

  /** How far a write in that scope must go, while this {@link #partsTenants}. */
  Reach reach(@Nullable String scope);

  /** A scope for one call whose caller may be any tenant, and so shares with nobody. */
  static String ofUnknownCaller() {
    return UNKNOWN_CALLER + UUID.randomUUID();
  }

  /** Whether no thread can be in that scope again, whatever its thread locals are. */
  static boolean isOfUnknownCaller(@Nullable String scope) {
    return scope != null && scope.contains(UNKNOWN_CALLER);
  }

  /** The hook, if it is one that {@link #partsTenants}. */
  static @Nullable InferredScope partingTenants(CacheScope hook) {
    return hook instanceof InferredScope inferred && inferred.partsTenants() ? inferred : null;
  }
}
