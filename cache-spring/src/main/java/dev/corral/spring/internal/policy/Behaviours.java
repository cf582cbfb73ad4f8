package dev.corral.spring.internal.policy;

import dev.corral.CacheSpec;
import dev.corral.Codec;
import dev.corral.spring.internal.key.SpringKeys;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * The settings that are code. They are written for a spec's own types, while the cache may also
 * hold the keys and values of annotated methods, which they must not be given.
 */
final class Behaviours {
  private Behaviours() {}

  static Set<String> of(CacheSpec<?, ?> spec) {
    Set<String> names = new TreeSet<>(List.of("bloomFilter", "codec", "expireAt", "tags"));
    names.retainAll(spec.stated());
    return names;
  }

  static <K, V> CacheSpec<Object, Object> copy(CacheSpec<K, V> from, CacheSpec<Object, Object> to) {
    CacheSpec<Object, Object> spec = to;
    Codec codec = from.codec();
    if (codec != null) {
      spec = spec.codec(codec);
    }
    Supplier<? extends Stream<? extends K>> source = from.bloomFilter();
    if (source != null) {
      spec = spec.bloomFilter(from.bloomFilterKeys(), () -> source.get().map(SpringKeys::toEngine));
    }
    Function<? super K, Set<String>> tags = from.tags();
    if (tags != null) {
      spec =
          spec.tags(
              key -> {
                K own = SpringKeys.fromEngine(key, from.keyType());
                return own == null ? Set.of() : tags.apply(own);
              });
    }
    BiFunction<? super K, ? super V, @Nullable Instant> deadline = from.expireAt();
    if (deadline != null) {
      Class<?> valueClass = ResolvableType.forType(from.valueType()).toClass();
      spec =
          spec.expireAt(
              (key, value) -> {
                K own = SpringKeys.fromEngine(key, from.keyType());
                @SuppressWarnings("unchecked") // Checked before it is used.
                V typed = (V) value;
                return own != null && ClassUtils.isAssignableValue(valueClass, value)
                    ? deadline.apply(own, typed)
                    : null;
              });
    }
    return spec;
  }
}
