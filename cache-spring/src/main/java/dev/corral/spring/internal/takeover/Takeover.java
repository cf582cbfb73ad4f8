package dev.corral.spring.internal.takeover;

import dev.corral.engine.spi.LogLimit;
import dev.corral.spring.CacheScope;
import dev.corral.spring.internal.cache.CacheOrigin;
import dev.corral.spring.internal.cache.Caches;
import dev.corral.spring.internal.cache.SpringCache;
import dev.corral.spring.internal.policy.SettingsLayer;
import dev.corral.spring.internal.policy.TakeoverMode;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCacheManager;
import org.springframework.util.function.SingletonSupplier;

/** What one application's old managers share: the names that are known, and the shadow reports. */
public final class Takeover implements CacheOrigin {
  private static final Logger log = LoggerFactory.getLogger(Takeover.class);

  /**
   * What the application's properties and its Redis mean for the old managers.
   *
   * @param inProcess the settings of a cache that the application has not asked to share
   * @param namespaceCovers whether the namespace takes the place of a constant key prefix
   * @param lacksRedis whether Corral runs in this process alone, without having been told to
   */
  public record Circumstances(
      SettingsLayer inProcess, Predicate<String> namespaceCovers, boolean lacksRedis) {}

  private final ConfigurableListableBeanFactory beans;
  private final Caches caches;
  private final Circumstances circumstances;
  private final Consumer<Takeover> codeReader;
  private final AtomicBoolean codeRead = new AtomicBoolean();
  private final LoadedCaches loaded = new LoadedCaches();
  private final CacheCasts casts = new CacheCasts();
  private final List<TakenManager> managers = new CopyOnWriteArrayList<>();
  private final Map<String, ShadowTally> tallies = new ConcurrentSkipListMap<>();
  private final LogLimit unreached = new LogLimit();
  private final Supplier<Optional<CacheScope>> scope;
  private final CacheScope tenants;
  private final Map<String, Set<String>> namedTenants = new ConcurrentHashMap<>();
  private final Supplier<TakenManager> resolvers;
  private final Supplier<Optional<TakenManager>> main;

  /**
   * Makes the caches, of which it is the origin.
   *
   * @param tenants gives the scope of an application that declares none
   * @param codeReader tells it and the policies what the application's code states
   */
  public Takeover(
      ConfigurableListableBeanFactory beans,
      Function<CacheOrigin, Caches> caches,
      Function<Caches, CacheScope> tenants,
      Circumstances circumstances,
      Consumer<Takeover> codeReader) {
    this.beans = beans;
    this.circumstances = circumstances;
    this.codeReader = codeReader;
    this.scope =
        SingletonSupplier.of(
            () -> Optional.ofNullable(beans.getBeanProvider(CacheScope.class).getIfAvailable()));
    this.main =
        SingletonSupplier.of(
            () ->
                Optional.ofNullable(
                    ManagerProxy.behind(beans.getBeanProvider(CacheManager.class).getIfUnique())));
    this.resolvers =
        SingletonSupplier.of(() -> take(new NoOpCacheManager(), "of a CacheResolver", false));
    this.caches = caches.apply(this);
    this.tenants = tenants.apply(this.caches);
  }

  public Caches caches() {
    return caches;
  }

  /** Notes what a bean's class does with the caches that it gets from a manager. */
  public void readUseOfCaches(Class<?> bean) {
    casts.read(bean);
  }

  /** Notes that a method loads the cache. */
  public void isLoaded(String written) {
    if (loaded.add(caches.policies().nameOf(written), written)) {
      managers.forEach(TakenManager::forgetNames);
    }
  }

  @Override
  public void holds(String written, Type valueType) {
    String name = caches.policies().nameOf(written);
    loaded.addType(name, valueType);
    if (caches.exists(name)) {
      caches.named(name).as(valueType);
    }
  }

  /**
   * Checks and creates the caches that each manager is known to be asked for. It also fetches the
   * beans that a cache needs, since a cache may be made at shutdown, when they cannot be had.
   *
   * @throws BadSettingException if Corral is to serve a cache, and cannot do so safely
   */
  public void start(Map<CacheManager, Set<String>> names) {
    var unused = scope.get();
    main();
    // All are read first, since two of them may be one cache to Corral, with the shorter TTL.
    List<Runnable> creations = new ArrayList<>();
    names.forEach(
        (manager, written) -> {
          TakenManager taken = ManagerProxy.behind(manager);
          if (taken != null) {
            written.forEach(name -> creations.add(taken.examine(name)));
          }
        });
    creations.forEach(Runnable::run);
  }

  /** The report of each cache in {@code shadow}, by name. */
  public List<ShadowReport> shadowReports() {
    return tallies.values().stream().map(ShadowTally::report).toList();
  }

  /** Logs the last reports, and closes the caches. */
  public void close() {
    tallies.values().forEach(ShadowTally::log);
    caches.close();
  }

  @Override
  public CacheScope prepare(String written) {
    readCode();
    String name = caches.policies().stateName(written);
    Supplier<@Nullable String> place = main().map(manager -> manager.prepare(name)).orElse(null);
    return place == null ? ownScope() : scopeAt(name, place);
  }

  @Override
  public void dropOld(String name, @Nullable List<Object> keys) {
    if (loaded.contains(name)) {
      main().ifPresent(manager -> manager.dropOld(name, keys, caches.transactions().current()));
    }
  }

  @Override
  public Cache resolved(Cache cache, Set<String> declared) {
    if (!caches.policies().takesOver()
        || cache instanceof SpringCache
        || cache instanceof ServedCache
        || cache instanceof ShadowCache) {
      return cache;
    }
    Cache old = cache instanceof HeardCache heard ? heard.old() : cache;
    for (String written : declared) {
      String name = caches.policies().nameOf(written);
      TakeoverMode mode = caches.policies().takeover(name);
      if (mode == null || mode == TakeoverMode.OFF || !knows(name)) {
        continue;
      }
      if (declared.size() == 1 || isWithin(name, old.getName())) {
        return adopt(cache, old, written);
      }
    }
    return cache;
  }

  private Cache adopt(Cache cache, Cache old, String written) {
    for (TakenManager manager : managers) {
      if (manager.gave(old)) {
        return manager.adopt(old, written);
      }
    }
    if (hasScope()) {
      return resolvers.get().adopt(old, written);
    }
    if (unreached.isNew(written)) {
      log.warn(
          "Cache '{}' stays as it is: a CacheResolver gives it from no manager that Corral knows, so Corral cannot see how callers are kept apart. Declare that manager as a bean, or a CacheScope bean. See docs/troubleshooting.md#a-takeover-is-incomplete.",
          written);
    }
    return cache;
  }

  TakenManager take(CacheManager manager, String name, boolean boots) {
    TakenManager taken = new TakenManager(this, new OldManager(this, manager, name, boots));
    managers.add(taken);
    return taken;
  }

  /** Not while the caches are being made: a spec may depend on a bean that depends on them. */
  void readCode() {
    if (!codeRead.getAndSet(true)) {
      codeReader.accept(this);
    }
  }

  /** Whether a method loads the cache, or a property names it. */
  boolean knows(String name) {
    return loaded.contains(name) || caches.policies().hasProperties(name);
  }

  /** The known names that a manager might have made this one of. */
  List<String> knownWithin(String made) {
    return Stream.concat(loaded.names().stream(), caches.policies().namesInProperties().stream())
        .distinct()
        .filter(name -> isWithin(name, made))
        .toList();
  }

  /** Corral's cache of that name, for the callers of one of the old manager's. */
  SpringCache placed(String name, Supplier<@Nullable String> place) {
    SpringCache named = caches.named(loaded.asWritten(name));
    loaded.types(name).forEach(named::as);
    return caches.within(named, scopeAt(name, place));
  }

  /**
   * Begins to shadow the cache, if this node does not yet. The fleet may have been on {@code off}
   * since Corral last served it, so what Corral holds from then is dropped.
   */
  ShadowTally tally(String name) {
    if (!tallies.containsKey(name)) {
      clear(name);
    }
    return tallies.computeIfAbsent(
        name, n -> new ShadowTally(n, caches.named(n).as(Object.class)::stats));
  }

  /** Clears Corral's cache in all scopes. */
  void clear(String name) {
    caches.within(caches.named(name), cache -> null).invalidate();
  }

  /** Whether it serves the annotations that name no manager. */
  boolean isMain(TakenManager manager) {
    return main().filter(manager::equals).isPresent();
  }

  boolean hasScope() {
    return scope.get().isPresent();
  }

  Circumstances circumstances() {
    return circumstances;
  }

  CacheCasts casts() {
    return casts;
  }

  LoadedCaches loaded() {
    return loaded;
  }

  BeanFactory beans() {
    return beans;
  }

  private CacheScope ownScope() {
    return scope.get().orElse(tenants);
  }

  private CacheScope scopeAt(String name, Supplier<@Nullable String> place) {
    return new PlacedScope(
        place, ownScope(), namedTenants.computeIfAbsent(name, n -> ConcurrentHashMap.newKeySet()));
  }

  private Optional<TakenManager> main() {
    try {
      return main.get();
    } catch (BeanCreationException needsThisCache) {
      return Optional.empty();
    }
  }

  static boolean isWithin(String name, String made) {
    return Pattern.compile("(?<![\\p{L}\\p{N}])" + Pattern.quote(name) + "(?![\\p{L}\\p{N}])")
        .matcher(made)
        .find();
  }
}
