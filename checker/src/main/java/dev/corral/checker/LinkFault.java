package dev.corral.checker;

import dev.corral.testing.Traffic;
import java.time.Duration;
import java.util.Locale;

/** What can happen between one node and Redis. */
enum LinkFault {
  LINK_CUT,
  LINK_BLACK_HOLED,
  LINK_DELAYED,
  COMMANDS_HELD,
  REPLIES_HELD,
  SUBSCRIPTION_CUT,
  SUBSCRIPTION_BLACK_HOLED,
  SUBSCRIPTION_HELD,
  SUBSCRIPTION_DELAYED;

  void inject(Traffic node, Duration delay) {
    switch (this) {
      case LINK_CUT -> node.cut();
      case LINK_BLACK_HOLED -> node.blackHole();
      case LINK_DELAYED -> node.delay(delay);
      case COMMANDS_HELD -> node.nonSubscribers().toServer().hold();
      case REPLIES_HELD -> node.nonSubscribers().toClient().hold();
      case SUBSCRIPTION_CUT -> node.subscribers().cut();
      case SUBSCRIPTION_BLACK_HOLED -> node.subscribers().toClient().blackHole();
      case SUBSCRIPTION_HELD -> node.subscribers().toClient().hold();
      case SUBSCRIPTION_DELAYED -> node.subscribers().toClient().delay(delay);
    }
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
