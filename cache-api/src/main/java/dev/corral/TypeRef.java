package dev.corral;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;

/** Names a generic type: {@code new TypeRef<List<Product>>() {}}. */
public abstract class TypeRef<T> {
  private final Type type;

  /** Captures the type argument of the anonymous subclass. */
  protected TypeRef() {
    if (!(getClass().getGenericSuperclass() instanceof ParameterizedType parent)) {
      throw new IllegalArgumentException(
          "TypeRef has no type argument. Write it as in new TypeRef<List<Product>>() {}.");
    }
    type = parent.getActualTypeArguments()[0];
  }

  /** The captured type. */
  public final Type type() {
    return type;
  }
}
