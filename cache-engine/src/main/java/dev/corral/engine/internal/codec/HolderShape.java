package dev.corral.engine.internal.codec;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A JDK class with one part for each of its type variables, such as {@code Optional}. */
final class HolderShape extends Shape.Composite {
  private final Function<Object, Object[]> parts;
  private final Function<Object[], Object> build;

  HolderShape(
      Class<?> type,
      String alias,
      boolean immutable,
      Function<Object, Object[]> parts,
      Function<Object[], Object> build) {
    super(type, alias, immutable, 0, type.getTypeParameters().length, 0);
    this.parts = parts;
    this.build = build;
  }

  @Override
  Object[] parts(Object value) {
    return parts.apply(value);
  }

  @Override
  Slot[] slots(Slots slots, Slot declared) {
    return slots.arguments(type, declared, type);
  }

  @Override
  Object close(@Nullable Object opened, Object[] parts) {
    return build.apply(parts);
  }

  @Override
  String step(int index) {
    return fixed == 1 ? ".get()" : index == 0 ? ".key" : ".value";
  }

  @Override
  long weight(Object value) {
    return 24;
  }
}
