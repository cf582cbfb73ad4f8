package dev.corral.demo;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A cache in front of the database, as a scene sees it. */
interface Storefront {

  /** Caches these products at one moment, as a deployment's warm-up does. */
  void stock(List<Product> products);

  /** Serves the request of this number. */
  @Nullable Product product(int request, long id);
}
