package dev.corral.manual;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;

/** The tutorial's service. */
final class Catalog {
  private final Repository repository;
  private final Cache<Long, Product> products;

  Catalog(Repository repository, CacheManager caches, CacheSpec<Long, Product> spec) {
    this.repository = repository;
    this.products = caches.cache(spec);
  }

  Product find(long id) {
    return products.get(id, repository::find);
  }

  void save(Product product) {
    repository.save(product);
    products.evict(product.id());
  }
}
