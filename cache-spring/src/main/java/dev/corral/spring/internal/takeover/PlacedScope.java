package dev.corral.spring.internal.takeover;

import dev.corral.spring.CacheScope;
import dev.corral.spring.internal.cache.InferredScope;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The application's scope, within the place where the old manager keeps the caller's entries.
 *
 * @param place gives null for the one place that a name has where there are no tenants
 * @param named the first tenants of this cache who were seen in a place that bears their name. One
 *     may be chance. Two show that the old manager parts them, so their writes stay in their place.
 */
record PlacedScope(Supplier<@Nullable String> place, CacheScope own, Set<String> named)
    implements InferredScope {

  @Override
  public @Nullable String current(String cacheName) {
    String where = place.get();
    String scope = own.current(cacheName);
    if (where == null && (scope == null || scope.indexOf('|') < 0)) {
      return scope;
    }
    String escaped = where == null ? "" : where.replace("%", "%25").replace("|", "%7C");
    if (scope == null) {
      return escaped + "|";
    }
    if (own instanceof InferredScope
        && named.size() < 2
        && !named.contains(scope)
        && bearsName(escaped, scope)) {
      named.add(scope);
    }
    return escaped + "|=" + scope;
  }

  @Override
  public void within(String scope, Runnable load) {
    int end = scope.indexOf('|');
    if (end == scope.length() - 1 && end >= 0) {
      load.run();
    } else {
      own.within(end < 0 ? scope : scope.substring(end + 2), load);
    }
  }

  @Override
  public boolean partsTenants() {
    return InferredScope.partingTenants(own) != null;
  }

  @Override
  public Reach reach(@Nullable String scope) {
    int end = scope == null ? -1 : scope.indexOf('|');
    if (scope == null || end <= 0) {
      return new Reach(null, true);
    }
    String where = scope.substring(0, end);
    boolean parted =
        named.size() >= 2 && end < scope.length() - 1 && bearsName(where, scope.substring(end + 2));
    return new Reach(where + "|", !parted);
  }

  private static boolean bearsName(String place, String tenant) {
    return !tenant.isEmpty() && place.contains(tenant) && Takeover.isWithin(tenant, place);
  }
}
