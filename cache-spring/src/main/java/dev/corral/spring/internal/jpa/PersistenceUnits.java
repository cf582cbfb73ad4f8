package dev.corral.spring.internal.jpa;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.corral.engine.spi.ValueHost.Refusal;
import jakarta.persistence.EntityManagerFactory;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.hibernate.Hibernate;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.event.service.spi.EventListenerRegistrationException;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostLoadEvent;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.util.Assert;

/** Finds a context's Hibernate factories, and tells which of them an association came from. */
final class PersistenceUnits {
  private static final Logger log = LoggerFactory.getLogger(PersistenceUnits.class);

  private final AtomicBoolean warned = new AtomicBoolean();
  private final ConfigurableListableBeanFactory beans;
  private final List<PersistenceUnit> units = new CopyOnWriteArrayList<>();
  private final UnstartedUnits unstarted;
  private volatile List<PersistenceUnit> withTenants = List.of();

  /**
   * An association forgets its session when that closes. Its origin is noted here, by identity, if
   * its entity's name would not tell all.
   */
  private final Cache<Object, Origin> origins =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  PersistenceUnits(ConfigurableApplicationContext context) {
    beans = context.getBeanFactory();
    unstarted = new UnstartedUnits(context);
    context.addApplicationListener((ApplicationListener<ApplicationEvent>) this::onEvent);
  }

  /** Those that are known to have a tenant resolver, in the same order on every node. */
  List<PersistenceUnit> withTenants() {
    return withTenants;
  }

  /** Takes in the units that are up by now, and says whether the first with tenants is to come. */
  boolean awaitsTenants() {
    if (unstarted.isEmpty()) {
      return false;
    }
    unstarted.poll(this::add);
    return unstarted.mayHaveTenants() && withTenants.isEmpty();
  }

  /** No sooner, since a factory may be starting in the background. A child context is heard too. */
  private void onEvent(ApplicationEvent event) {
    if (event instanceof ContextRefreshedEvent refreshed
        && refreshed.getApplicationContext() instanceof ConfigurableApplicationContext context) {
      scan(context.getBeanFactory());
      context
          .getBeanFactory()
          .addBeanPostProcessor(
              new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object lazyBean, String name) {
                  add(name, lazyBean);
                  return lazyBean;
                }
              });
    }
  }

  private void scan(@Nullable BeanFactory factory) {
    if (factory instanceof ConfigurableListableBeanFactory listable) {
      for (String name : listable.getBeanNamesForType(EntityManagerFactory.class, false, false)) {
        if (listable.containsSingleton(name) && !listable.isCurrentlyInCreation(name)) {
          add(name, listable.getBean(name));
        }
      }
      scan(listable.getParentBeanFactory());
    }
  }

  private void add(String name, Object bean) {
    if (bean instanceof EntityManagerFactory jpa) {
      PersistenceUnit unit;
      try {
        unit = new PersistenceUnit(name, jpa);
      } catch (RuntimeException notHibernates) {
        unstarted.started(name);
        return; // Another provider's, a mock, or a proxy that has no target yet.
      }
      add(unit);
      unstarted.started(name);
    }
  }

  private synchronized void add(PersistenceUnit unit) {
    units.removeIf(known -> known.factory().isClosed());
    if (units.stream().anyMatch(known -> known.factory() == unit.factory())) {
      return;
    }
    units.add(unit);
    withTenants =
        units.stream()
            .filter(each -> each.factory().getCurrentTenantIdentifierResolver() != null)
            .sorted(Comparator.comparing(PersistenceUnit::name))
            .toList();
    listen(
        unit,
        EventType.POST_LOAD,
        event ->
            quietly(
                () -> {
                  ReadOnlyState.note(event);
                  noteOrigins(unit, event);
                }));
    listen(
        unit,
        EventType.INIT_COLLECTION,
        event -> quietly(() -> ReadOnlyState.noteElements(event.getCollection(), unit.factory())));
  }

  /**
   * An entity's getters and converters run here, in a load that would have worked without Corral.
   */
  private void quietly(Runnable noting) {
    try {
      noting.run();
    } catch (RuntimeException | LinkageError e) {
      if (!warned.getAndSet(true)) {
        log.warn(
            "Corral could not note the state of a loaded entity ({}). A change to it in a read-only transaction may be cached. See docs/troubleshooting.md#an-uncommitted-change-may-be-cached.",
            e.getClass().getName());
      }
    }
  }

  private static <L> void listen(PersistenceUnit unit, EventType<L> type, L listener) {
    try {
      unit.factory()
          .getEventEngine()
          .getListenerRegistry()
          .getEventListenerGroup(type)
          .appendListener(listener);
    } catch (EventListenerRegistrationException duplicate) {
      // Another context's caches share the factory, and are listening already.
    }
  }

  private void noteOrigins(PersistenceUnit unit, PostLoadEvent event) {
    if (event.getSession() == null) {
      return;
    }
    boolean bySession = unit.hasTenantDatabases() || !unit.ownFilters(event.getSession()).isEmpty();
    if (bySession || units.size() > 1) {
      Origin origin = unit.originOf(event.getSession());
      LazyAssociations.each(
          event.getEntity(),
          event.getPersister(),
          lazy -> {
            if (!Hibernate.isInitialized(lazy) && (bySession || isInSeveral(lazy))) {
              origins.put(lazy, origin);
            }
          });
    }
  }

  private boolean isInSeveral(Object lazy) {
    UnloadedEntity entity = UnloadedEntity.of(lazy);
    Predicate<PersistenceUnit> maps =
        entity != null
            ? unit -> unit.entity(entity.name()) != null
            : unit -> unit.collection("" + ((PersistentCollection<?>) lazy).getRole()) != null;
    return units.stream().filter(maps).count() > 1;
  }

  /**
   * Where an association that is not loaded came from.
   *
   * @param maps whether a unit has that association's entity or role
   */
  Origin originOf(
      Object lazy,
      @Nullable SharedSessionContractImplementor session,
      Predicate<PersistenceUnit> maps) {
    Origin noted = session == null ? origins.getIfPresent(lazy) : null;
    Origin origin = noted != null ? noted : infer(session, maps);
    if (!origin.filters().isEmpty()) {
      throw new Refusal(
          "is a lazy association that is not loaded, and a hit might load it without the filters "
              + origin.filters()
              + " of its session",
          "Fetch it, cache a DTO, or declare those filters with @FilterDef(autoEnabled = true)");
    }
    return origin;
  }

  private Origin infer(
      @Nullable SharedSessionContractImplementor session, Predicate<PersistenceUnit> maps) {
    List<PersistenceUnit> found =
        find(session == null ? maps : unit -> unit.factory() == session.getFactory());
    if (found.size() != 1) {
      throw new Refusal(
          "is a lazy association that is not loaded, and "
              + (found.isEmpty()
                  ? "its EntityManagerFactory is not a bean"
                  : "could be from any of " + found.stream().map(PersistenceUnit::name).toList()),
          "Fetch it with a join fetch, an @EntityGraph or Hibernate.initialize, or cache a DTO");
    }
    return session == null ? new Origin(found.get(0), "") : found.get(0).originOf(session);
  }

  /** The origin with that {@link Origin#text}. */
  Origin origin(String text) {
    int end = text.indexOf(Origin.SEPARATOR);
    String name = end < 0 ? text : text.substring(0, end);
    List<PersistenceUnit> found = find(unit -> unit.name().equals(name));
    Assert.isTrue(found.size() == 1, "This node lacks the persistence unit");
    return new Origin(found.get(0), end < 0 ? "" : text.substring(end + 1));
  }

  private List<PersistenceUnit> find(Predicate<PersistenceUnit> wanted) {
    if (units.stream().noneMatch(wanted)) {
      scan(beans); // A cache may be used while the context starts.
    }
    return units.stream().filter(wanted).toList();
  }
}
