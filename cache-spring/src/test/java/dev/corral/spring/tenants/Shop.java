package dev.corral.spring.tenants;

import dev.corral.spring.CachePolicy;
import dev.corral.spring.CacheableAll;
import dev.corral.spring.support.Source;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.hibernate.annotations.TenantId;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** Has products for each tenant in Hibernate, and countries for all in the {@link Source}. */
class Shop {
  @Entity(name = "Product")
  static class Product {
    @Id @GeneratedValue Long id;
    @TenantId String tenant;
  }

  @PersistenceContext EntityManager entities;
  @Autowired Source source;

  /** The owners of the products that the caller can see. */
  @Cacheable("owners")
  public String owners() {
    source.read(0L);
    return String.join(
        " ",
        entities
            .createQuery("select tenant from Product order by tenant", String.class)
            .getResultList());
  }

  @Cacheable("renewed")
  @CachePolicy(ttl = "60s", jitter = "0", logicalExpiry = "10m")
  public String renewed(long id) {
    return Tenants.current() + " " + source.read(id);
  }

  @Cacheable("countries")
  public String country(Object id) {
    return source.read(id);
  }

  @CacheableAll("countries")
  public Map<Long, String> countries(List<Long> ids) {
    return ids.stream().collect(Collectors.toMap(id -> id, source::read));
  }

  @CacheEvict("countries")
  public void evict(Object id) {}

  @CacheEvict(cacheNames = "countries", beforeInvocation = true)
  public void evictEarly(long id) {}

  @CacheEvict(cacheNames = "countries", allEntries = true)
  public void clear() {}

  @CachePut("countries")
  public String put(long id) {
    return source.read(id);
  }

  @CachePut("countries")
  public CompletableFuture<String> putLater(long id) {
    return CompletableFuture.supplyAsync(() -> source.read(id));
  }
}
