package dev.corral.spring.internal.key;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Gives Spring's own key classes a form that cannot be mistaken for any other key. */
public final class SpringKeys {
  private static final boolean SPRING_DATA =
      ClassUtils.isPresent(
          "org.springframework.data.domain.Pageable", SpringKeys.class.getClassLoader());

  // SimpleKey has no accessor, and its text does not tell "a, b" from "a" and "b".
  private static final Field PARAMS =
      Objects.requireNonNull(ReflectionUtils.findField(SimpleKey.class, "params"));

  static {
    ReflectionUtils.makeAccessible(PARAMS);
  }

  private SpringKeys() {}

  /** A method's arguments. */
  public record Args(List<@Nullable Object> values) {}

  /** The key as the engine takes it. */
  public static Object toEngine(Object key) {
    if (key instanceof Long || key instanceof String || key instanceof Integer) {
      return key;
    }
    if (key instanceof SimpleKey) {
      Object[] params = (Object[]) Objects.requireNonNull(ReflectionUtils.getField(PARAMS, key));
      return new Args(map(Arrays.asList(params), SpringKeys::toEngine));
    }
    if (key instanceof List<?> list) {
      return map(list, SpringKeys::toEngine);
    }
    if (key != null && key.getClass() == Object[].class) {
      return map(Arrays.asList((Object[]) key), SpringKeys::toEngine).toArray();
    }
    if (key == null) {
      throw new IllegalArgumentException("A cache key is null. Give a value.");
    }
    return SPRING_DATA ? PagingKeys.toEngine(key) : key;
  }

  /** The key that {@link #toEngine} was given, or null if it is not a {@code type}. */
  @SuppressWarnings("unchecked") // Checked against the class, which may be primitive.
  public static <K> @Nullable K fromEngine(Object key, Class<K> type) {
    Object original = restore(key);
    Class<?> wanted = ClassUtils.resolvePrimitiveIfNecessary(type);
    // The engine takes 1 and 1L for one key.
    if (wanted == Long.class && original instanceof Integer number) {
      original = number.longValue();
    } else if (wanted == Integer.class
        && original instanceof Long number
        && number == number.intValue()) {
      original = number.intValue();
    }
    return wanted.isInstance(original) ? (K) original : null;
  }

  private static Object restore(Object key) {
    if (key instanceof Args args) {
      return new SimpleKey(map(args.values(), SpringKeys::restore).toArray());
    }
    if (key instanceof List<?> list) {
      return map(list, SpringKeys::restore);
    }
    return SPRING_DATA ? PagingKeys.restore(key) : key;
  }

  private static List<@Nullable Object> map(List<?> parts, UnaryOperator<Object> change) {
    List<@Nullable Object> changed = new ArrayList<>(parts.size());
    for (Object part : parts) {
      changed.add(part == null ? null : change.apply(part));
    }
    return changed;
  }
}
