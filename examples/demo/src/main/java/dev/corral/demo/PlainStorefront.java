package dev.corral.demo;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Cache-aside as it is usually written: look, load on a miss, store with a fixed TTL. */
final class PlainStorefront implements Storefront {
  private record Entry(Product product, long expiresAt) {}

  private final Map<Long, Entry> entries = new ConcurrentHashMap<>();
  private final Scene scene;
  private final Database database;

  PlainStorefront(Scene scene, Database database) {
    this.scene = scene;
    this.database = database;
  }

  @Override
  public void stock(List<Product> products) {
    products.forEach(this::store);
  }

  @Override
  public @Nullable Product product(int request, long id) {
    Entry entry = entries.get(id);
    if (entry != null && System.nanoTime() - entry.expiresAt() < 0) {
      return entry.product();
    }
    Product product = database.find(id, scene.queryCost);
    if (product != null) {
      store(product);
    }
    return product;
  }

  private void store(Product product) {
    entries.put(product.id(), new Entry(product, System.nanoTime() + scene.ttl.toNanos()));
  }
}
