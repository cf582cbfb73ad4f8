package dev.corral.spring.internal.key;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Gives Spring's own key classes a form that is short, names no class, and cannot be mistaken for
 * any other key: a map with one entry, such as {@code "@args"} to a method's arguments. An
 * application's key that looks like one is wrapped in turn.
 */
public final class SpringKeys {
  private static final String ARGS = "@args";
  private static final String LITERAL = "@literal";
  private static final Set<String> FORMS = Set.of(ARGS, LITERAL, PagingKeys.PAGE, PagingKeys.SORT);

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

  /** The key as the engine takes it. */
  public static Object toEngine(Object key) {
    if (key instanceof Long || key instanceof String || key instanceof Integer) {
      return key;
    }
    if (key == null) {
      throw new IllegalArgumentException("A cache key is null. Give a value.");
    }
    if (key instanceof SimpleKey) {
      Object[] params = (Object[]) Objects.requireNonNull(ReflectionUtils.getField(PARAMS, key));
      return Map.of(ARGS, map(Arrays.asList(params), SpringKeys::toEngine));
    }
    if (key instanceof List<?> list) {
      return map(list, SpringKeys::toEngine);
    }
    if (key.getClass() == Object[].class) {
      return map(Arrays.asList((Object[]) key), SpringKeys::toEngine).toArray();
    }
    if (formOf(key) != null) {
      return Map.of(LITERAL, List.of(key));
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
    String form = formOf(key);
    if (form == null) {
      return key instanceof List<?> list ? map(list, SpringKeys::restore) : key;
    }
    List<?> parts = (List<?>) Objects.requireNonNull(((Map<?, ?>) key).get(form));
    return switch (form) {
      case ARGS -> new SimpleKey(map(parts, SpringKeys::restore).toArray());
      case LITERAL -> parts.get(0);
      default -> PagingKeys.restore(form, parts);
    };
  }

  private static @Nullable String formOf(Object key) {
    return key instanceof Map<?, ?> map
            && map.size() == 1
            && map.keySet().iterator().next() instanceof String name
            && FORMS.contains(name)
        ? name
        : null;
  }

  /** The list itself if no element changes, since its class may hold more than its elements. */
  @SuppressWarnings("ReferenceEquality")
  private static List<?> map(List<?> parts, UnaryOperator<Object> change) {
    List<@Nullable Object> mapped = new ArrayList<>(parts.size());
    boolean changed = false;
    for (Object part : parts) {
      Object form = part == null ? null : change.apply(part);
      changed |= form != part;
      mapped.add(form);
    }
    return changed ? mapped : parts;
  }
}
