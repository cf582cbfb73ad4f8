package example;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.engine.Corral;
import java.util.ArrayList;
import java.util.List;

/** Reads one product twice. Arguments: none, or a Redis URL and a namespace. */
public final class Main {
  record Product(long id, List<String> colours) {}

  public static void main(String[] args) {
    Corral.Builder builder = Corral.builder();
    if (args.length > 0) {
      builder.redis(args[0]).namespace(args[1]);
    }
    try (CacheManager caches = builder.build()) {
      Cache<Long, Product> products =
          caches.cache(CacheSpec.of("products", Long.class, Product.class));
      products.get(42L, Main::find);
      Product product = products.get(42L, Main::find);
      System.out.println(product + " loads=" + products.stats().loads());
    }
  }

  private static Product find(long id) {
    return new Product(id, new ArrayList<>(List.of("red")));
  }
}
