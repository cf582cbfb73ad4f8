package dev.corral.engine.internal.codec;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An array of objects. */
final class ArrayShape extends Shape.Composite {
  ArrayShape(Class<?> type) {
    super(type, null, false, 0, 0, 1);
  }

  @Override
  Object[] parts(Object value) {
    Object[] array = (Object[]) value;
    return Arrays.copyOf(array, array.length, Object[].class);
  }

  @Override
  Slot[] slots(Slots slots, Slot declared) {
    Slot own = slots.of(type.getComponentType());
    return new Slot[] {declared.raw.isArray() && !declared.plain() ? declared.args.get(0) : own};
  }

  @Override
  Object close(@Nullable Object opened, Object[] parts) {
    return Arrays.copyOf(parts, parts.length, type.asSubclass(Object[].class));
  }

  @Override
  long weight(Object value) {
    return 24 + (long) Heap.REFERENCE * ((Object[]) value).length;
  }
}
