package dev.corral.shop;

import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.Caching;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Products, cached with Spring's annotations and nothing of Corral's. */
@Service
public class Catalog {
  private final ProductRepository products;

  Catalog(ProductRepository products) {
    this.products = products;
  }

  @Cacheable("products")
  public Optional<Product> find(long id) {
    return products.findById(id);
  }

  @Cacheable("searches")
  public List<Product> search(String text) {
    return products.findTop10ByNameContainingIgnoreCaseOrderById(text);
  }

  @Cacheable("bestsellers")
  public List<Product> bestsellers() {
    return products.findBestsellers();
  }

  @Transactional
  @Caching(
      evict = {
        @CacheEvict(cacheNames = "products", key = "#id"),
        @CacheEvict(
            cacheNames = {"searches", "bestsellers"},
            allEntries = true)
      })
  public Optional<Product> reprice(long id, int cents) {
    Optional<Product> found = products.findById(id);
    found.ifPresent(product -> product.setCents(cents));
    return found;
  }
}
