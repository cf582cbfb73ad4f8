package dev.corral.spring.internal.aop.plan;

import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.expression.AccessException;
import org.springframework.expression.EvaluationContext;
import org.springframework.expression.PropertyAccessor;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.support.ReflectivePropertyAccessor;

/**
 * An expression that only reads properties of an argument, as many keys do: {@code #user.id} or
 * {@code #order.customer.id}. It keeps the accessors that Spring would look up on each call.
 */
final class PropertyPath {
  /** Stands for a path that cannot be followed. Evaluating the expression will say why. */
  static final Object BROKEN = new Object();

  private final int parameter;
  private final Property[] properties;

  private PropertyPath(int parameter, Property[] properties) {
    this.parameter = parameter;
    this.properties = properties;
  }

  /**
   * Null for any other expression.
   *
   * @param parameterOf gives the index of the parameter that a node stands for, or -1
   */
  static @Nullable PropertyPath of(SpelNode whole, ToIntFunction<SpelNode> parameterOf) {
    int parameter =
        whole instanceof CompoundExpression ? parameterOf.applyAsInt(whole.getChild(0)) : -1;
    // Spring gives #root its own meaning, even if a parameter has that name.
    if (parameter < 0 || whole.getChild(0).toStringAST().equals("#root")) {
      return null;
    }
    Property[] properties = new Property[whole.getChildCount() - 1];
    for (int i = 0; i < properties.length; i++) {
      if (!(whole.getChild(i + 1) instanceof PropertyOrFieldReference step) || step.isNullSafe()) {
        return null;
      }
      properties[i] = new Property(step.getName());
    }
    return new PropertyPath(parameter, properties);
  }

  @Nullable Object follow(@Nullable Object[] args, EvaluationContext context) {
    Object value = args[parameter];
    try {
      for (Property property : properties) {
        if (value == null) {
          return BROKEN;
        }
        value = property.read(value, context);
      }
      return value;
    } catch (AccessException unreadable) {
      return BROKEN;
    }
  }

  private static final class Property {
    private record Reader(Class<?> type, PropertyAccessor accessor) {}

    private final ReflectivePropertyAccessor general = new ReflectivePropertyAccessor();
    private final String name;
    private volatile @Nullable Reader last;

    Property(String name) {
      this.name = name;
    }

    @Nullable Object read(Object owner, EvaluationContext context) throws AccessException {
      Reader reader = last;
      if (reader == null || reader.type() != owner.getClass()) {
        // A Class also offers its static members, so two of them may differ.
        boolean fixed = general.canRead(context, owner, name) && !(owner instanceof Class);
        reader =
            new Reader(
                owner.getClass(),
                fixed ? general.createOptimalAccessor(context, owner, name) : general);
        last = reader;
      }
      return reader.accessor().read(context, owner, name).getValue();
    }
  }
}
