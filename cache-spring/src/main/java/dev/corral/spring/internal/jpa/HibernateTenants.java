package dev.corral.spring.internal.jpa;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.LogLimit;
import dev.corral.spring.internal.cache.InferredScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hibernate.engine.spi.SessionImplementor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tenant as which Hibernate would load for this thread. It asks each factory for its resolver,
 * so it does not matter how the application registered that.
 */
final class HibernateTenants implements InferredScope {
  private static final Logger log = LoggerFactory.getLogger(HibernateTenants.class);
  private static final Reach EVERYWHERE = new Reach(null, true);
  private static final String COMPOUND = "~";

  private final PersistenceUnits units;
  private final Function<String, CacheView<Object, Object>> caches;
  private final LogLimit warnings = new LogLimit();

  /** A resolver may look its tenant up in a cache. */
  private final ThreadLocal<Boolean> resolving = ThreadLocal.withInitial(() -> false);

  /** Names on this node, for the ids that have no text. */
  private final LoadingCache<Object, String> aliases =
      Caffeine.newBuilder()
          .maximumSize(10_000)
          .executor(Runnable::run)
          .build(id -> UUID.randomUUID().toString());

  HibernateTenants(PersistenceUnits units, Function<String, CacheView<Object, Object>> caches) {
    this.units = units;
    this.caches = caches;
  }

  @Override
  public boolean partsTenants() {
    return units.awaitsTenants() || !units.withTenants().isEmpty();
  }

  @Override
  public Reach reach(@Nullable String scope) {
    return EVERYWHERE;
  }

  @Override
  public @Nullable String current(String cacheName) {
    if (units.awaitsTenants()) {
      if (warnings.isNew("early")) {
        log.warn(
            "Cache '{}' was used before Hibernate had started, so the caller's tenant is unknown. No cache keeps anything for later calls until then. Use the caches later, or declare a CacheScope. See docs/troubleshooting.md#the-tenant-is-not-known.",
            cacheName);
      }
      return InferredScope.ofUnknownCaller();
    }
    List<PersistenceUnit> tenanted = units.withTenants();
    if (tenanted.isEmpty() || resolving.get()) {
      return null;
    }
    List<SessionImplementor> sessions = BoundSessions.all();
    List<@Nullable String> tenants = new ArrayList<>();
    for (PersistenceUnit unit : tenanted) {
      Object resolved = resolve(unit);
      tenants.add(text(resolved, cacheName));
      // An open session keeps the tenant that it began with, and a method may use it or a new one.
      tenants.add(text(inSession(unit, sessions, resolved), cacheName));
    }
    return scopeOf(tenants);
  }

  private @Nullable Object resolve(PersistenceUnit unit) {
    resolving.set(true);
    try {
      return unit.factory().getCurrentTenantIdentifierResolver().resolveCurrentTenantIdentifier();
    } catch (Exception | Error outsideARequest) {
      // Kotlin throws checked exceptions, and TODO() an Error.
      return null;
    } finally {
      resolving.set(false);
    }
  }

  private static @Nullable Object inSession(
      PersistenceUnit unit, List<SessionImplementor> sessions, @Nullable Object otherwise) {
    for (SessionImplementor session : sessions) {
      if (session.getFactory() == unit.factory()) {
        return session.getTenantIdentifierValue();
      }
    }
    return otherwise;
  }

  /** An id of another class is told from others as a key is, since its own text may not do that. */
  private @Nullable String text(@Nullable Object id, String cacheName) {
    if (id == null || id instanceof String || id instanceof Number || id instanceof UUID) {
      return Objects.toString(id, null);
    }
    CacheView<Object, Object> keys = caches.apply(cacheName);
    if (keys.isPortable(id)) {
      return keys.identity(id).toString();
    }
    if (warnings.isNew(id.getClass())) {
      log.warn(
          "Hibernate's tenant id is a {}, which has no text for other nodes. Each node caches for itself, and only for ids that are equal. Declare a CacheScope. See docs/troubleshooting.md#the-tenant-is-not-known.",
          id.getClass().getName());
    }
    return aliases.get(id);
  }

  private static @Nullable String scopeOf(List<@Nullable String> tenants) {
    String first = tenants.get(0);
    boolean plain = first == null || !first.startsWith(COMPOUND);
    for (String tenant : tenants) {
      plain &= Objects.equals(tenant, first);
    }
    return plain
        ? first
        : tenants.stream()
            .map(tenant -> tenant == null ? "" : tenant.length() + ":" + tenant)
            .collect(Collectors.joining(",", COMPOUND, ""));
  }
}
