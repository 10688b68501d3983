package dev.semel.bench.durable;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.SteppedOperation;
import dev.semel.Steps;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Three outside steps, in an operation on default settings. */
abstract class SemelCheckout extends Checkout {
    private static final JsonMapper JSON = JsonMapper.shared();
    private static final List<Step.Outside<String>> OUTSIDE =
            STEPS.stream().map(name -> Step.outside(name, Codec.string())).toList();

    final String runSteps(Steps steps) {
        String result = "";
        for (Step.Outside<String> each : OUTSIDE) {
            result = steps.run(each, attempt -> step());
        }
        return result;
    }

    /** Stores the cart, as DBOS does. */
    static final class Durable extends SemelCheckout {
        private final DurableOperation<Cart, String> operation;

        Durable(Semel semel) {
            Codec<Cart> carts = Codec.of(JSON::writeValueAsBytes, json -> JSON.readValue(json, Cart.class));
            operation = semel.durable("checkout", carts, Codec.string())
                    .steps(OUTSIDE.toArray(Step<?>[]::new))
                    .build((cart, steps) -> runSteps(steps));
        }

        @Override
        String run(String key, Cart cart) {
            return operation.run(Call.of(key), cart);
        }
    }

    /** Stores only the cart's fingerprint. */
    static final class Stepped extends SemelCheckout {
        private final SteppedOperation<String> operation;

        Stepped(Semel semel) {
            operation = semel.stepped("stepped-checkout", Codec.string())
                    .steps(OUTSIDE.toArray(Step<?>[]::new))
                    .build();
        }

        @Override
        String run(String key, Cart cart) {
            return operation.run(Call.of(key).payload(JSON.writeValueAsBytes(cart)), this::runSteps);
        }
    }
}
