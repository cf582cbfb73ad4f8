package dev.corral.spring.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.corral.CacheSpec;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.util.DigestUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives a key's entries one tag in all scopes, so that a write can evict them without knowing which
 * tenants there are.
 */
final class KeyTags {
  private final CacheSpec<Object, Object> spec;
  private final Supplier<CacheView<Object, Object>> view;

  KeyTags(Engine engine, CacheSpec<Object, Object> plain) {
    Function<Object, Set<String>> own = plain.tags();
    spec =
        plain.tags(
            key -> {
              Set<String> tags = new HashSet<>(own == null ? Set.of() : own.apply(key));
              tags.add(of(key));
              return tags;
            });
    view = SingletonSupplier.of(() -> engine.cache(spec));
  }

  /** The spec of a cache whose entries bear these tags. */
  CacheSpec<Object, Object> spec() {
    return spec;
  }

  /** The same on every node. So the keys that have no text for other nodes all share one. */
  String of(Object key) {
    Object identity = view.get().isPortable(key) ? view.get().identity(key) : null;
    String text = identity instanceof String ? "'" + identity : String.valueOf(identity);
    return "corral:key:" + DigestUtils.md5DigestAsHex((spec.name() + "\n" + text).getBytes(UTF_8));
  }
}
