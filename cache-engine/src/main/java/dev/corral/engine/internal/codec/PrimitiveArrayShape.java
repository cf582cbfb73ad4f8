package dev.corral.engine.internal.codec;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Array;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** An array of numbers or booleans. */
final class PrimitiveArrayShape extends Shape.Leaf {
  private final Class<?> component;
  private final Scalar element;

  PrimitiveArrayShape(Class<?> type) {
    super(type, null, false);
    component = type.getComponentType();
    element =
        requireNonNull(Scalars.find(Array.get(Array.newInstance(component, 1), 0).getClass()));
  }

  @Override
  Object copy(Object value) {
    int length = Array.getLength(value);
    return resize(value, length, length);
  }

  @Override
  void write(Object value, JsonGenerator out) {
    out.writeStartArray();
    for (int i = 0, length = Array.getLength(value); i < length; i++) {
      element.write(Array.get(value, i), out);
    }
    out.writeEndArray();
  }

  @Override
  Object read(JsonParser in) {
    PayloadReader.expect(in.currentToken(), JsonToken.START_ARRAY);
    Object array = Array.newInstance(component, 8);
    int length = 0;
    while (in.nextToken() != JsonToken.END_ARRAY) {
      if (length == Array.getLength(array)) {
        array = resize(array, length, length + length / 2);
      }
      Array.set(array, length++, element.read(in));
    }
    return resize(array, length, length);
  }

  private Object resize(Object array, int used, int length) {
    Object resized = Array.newInstance(component, length);
    System.arraycopy(array, 0, resized, 0, used);
    return resized;
  }

  @Override
  long weight(Object value) {
    return 24 + (long) Heap.width(component) * Array.getLength(value);
  }
}
