package dev.corral.spring.internal.jpa;

import static java.util.Objects.requireNonNull;

import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Handle;
import dev.corral.engine.spi.ValueHost;
import dev.corral.spring.CacheScope;
import java.util.function.Consumer;
import java.util.function.Function;
import org.hibernate.collection.spi.PersistentCollection;
import org.hibernate.proxy.AbstractSerializableProxy;
import org.hibernate.proxy.HibernateProxy;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Stores an association that is not loaded as its persistence unit, its entity or role, and its id.
 * Each hit gets a new {@link LazyEntity} or {@link LazyCollection} for it, which belongs to no
 * session until it is touched.
 */
public final class JpaValues implements ValueHost {
  private final PersistenceUnits units;
  private final ChangeReview changes = new ChangeReview();

  public JpaValues(ConfigurableApplicationContext context) {
    units = new PersistenceUnits(context);
  }

  /** The scope that keeps Hibernate's tenants apart in the named caches. */
  public CacheScope tenants(Function<String, CacheView<Object, Object>> caches) {
    return new HibernateTenants(units, caches);
  }

  @Override
  public boolean knows(Class<?> type) {
    return HibernateProxy.class.isAssignableFrom(type)
        || PersistentCollection.class.isAssignableFrom(type)
        || AbstractSerializableProxy.class.isAssignableFrom(type)
        || StoredTuple.replaces(type);
  }

  @Override
  public @Nullable Handle describe(Object value) {
    UnloadedEntity unloaded = UnloadedEntity.of(value);
    if (unloaded != null) {
      return describe(value, unloaded);
    } else if (value instanceof PersistentCollection<?> collection) {
      return collection.wasInitialized() ? null : describe(collection);
    } else if (value instanceof AbstractSerializableProxy) {
      // A holder that is copied by its own protocol writes this in place of a proxy.
      DirectFieldAccessor fields = new DirectFieldAccessor(value);
      String entity = (String) requireNonNull(fields.getPropertyValue("entityName"));
      Origin origin = units.originOf(value, null, unit -> unit.entity(entity) != null);
      return LazyEntity.handle(origin, entity, requireNonNull(fields.getPropertyValue("id")));
    }
    return StoredTuple.replaces(value.getClass()) ? StoredTuple.describe(value) : null;
  }

  private Handle describe(Object value, UnloadedEntity entity) {
    Origin origin =
        HibernateProxy.extractLazyInitializer(value) instanceof LazyEntity own
            ? own.origin()
            : units.originOf(value, entity.session(), unit -> unit.entity(entity.name()) != null);
    return LazyEntity.handle(origin, entity.name(), entity.id());
  }

  private Handle describe(PersistentCollection<?> collection) {
    String role = requireNonNull(collection.getRole());
    LazyCollection own = LazyCollection.behind(collection);
    Origin origin =
        own != null
            ? own.origin()
            : units.originOf(
                collection,
                LazyCollection.sessionOf(collection),
                unit -> unit.collection(role) != null);
    return LazyCollection.handle(origin, role, requireNonNull(collection.getKey()));
  }

  @Override
  public Object revive(Handle handle) {
    return switch (handle.kind()) {
      case LazyEntity.KIND -> LazyEntity.revive(units.origin(handle.origin()), handle);
      case LazyCollection.KIND -> LazyCollection.revive(units.origin(handle.origin()), handle);
      default -> StoredTuple.revive(handle);
    };
  }

  @Override
  public void wake(Object revived) {
    LazyCollection collection = LazyCollection.behind(revived);
    if (collection != null) {
      collection.wake();
    } else if (HibernateProxy.extractLazyInitializer(revived) instanceof LazyEntity entity) {
      entity.wake();
    }
  }

  @Override
  public void review(Contents value) {
    changes.now(value);
  }

  @Override
  public Consumer<Contents> reviewAtCommit(Contents value) {
    return changes.atCommit(value);
  }
}
