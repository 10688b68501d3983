package dev.semel.shop;

import jakarta.validation.Valid;
import java.net.URI;
import java.util.Optional;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * The shop as JSON. Nothing here deals with keys: the filter stores each response in the transaction of its writes, and
 * replays it to a retry.
 */
@RestController
@RequestMapping("/api/orders")
class OrdersApi {
    private final Orders orders;
    private final Payments payments;

    OrdersApi(Orders orders, Payments payments) {
        this.orders = orders;
        this.payments = payments;
    }

    @PostMapping
    ResponseEntity<Order> place(@Valid @RequestBody Cart cart) {
        Order order = orders.place(cart);
        return ResponseEntity.created(addressOf(order)).eTag(tagOf(order)).body(order);
    }

    @GetMapping("/{id}")
    ResponseEntity<Order> show(@PathVariable long id) {
        Order order = find(id);
        return ResponseEntity.ok().eTag(tagOf(order)).body(order);
    }

    /** Without a key, a retry of a change that succeeded gets 412. With one, it gets the first response. */
    @PutMapping("/{id}")
    ResponseEntity<Order> replace(
            @PathVariable long id, @RequestHeader("If-Match") Optional<String> tag, @Valid @RequestBody Cart cart) {
        Order order = find(id);
        if (tag.isEmpty()) {
            throw new ResponseStatusException(HttpStatus.PRECONDITION_REQUIRED, "Send the order's ETag in If-Match.");
        }
        if (!tag.get().equals(tagOf(order))) {
            throw new ResponseStatusException(HttpStatus.PRECONDITION_FAILED, "The order has changed. Read it again.");
        }
        if (!orders.replace(order, cart)) {
            throw conflict();
        }
        return show(id);
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void cancel(@PathVariable long id) {
        Order order = find(id);
        if (order.state() != Order.State.CANCELLED && !orders.cancel(order)) {
            throw conflict();
        }
    }

    /** Begins the checkout, and tells how far it is. It is safe to repeat, and the checkout ends without a repeat. */
    @PostMapping("/{id}/payment")
    ResponseEntity<Order> pay(@PathVariable long id) {
        payments.begin(find(id));
        Order order = find(id);
        if (!order.billed()) {
            throw conflict();
        }
        return switch (order.state()) {
            case UNPAID -> ResponseEntity.accepted().location(addressOf(order)).body(order);
            case PAID -> ResponseEntity.ok(order);
            case DECLINED -> ResponseEntity.status(HttpStatus.PAYMENT_REQUIRED).body(order);
            case SOLD_OUT, CANCELLED ->
                ResponseEntity.status(HttpStatus.CONFLICT).body(order);
        };
    }

    private Order find(long id) {
        return orders.find(id).orElseThrow(NoSuchOrder::new);
    }

    private static URI addressOf(Order order) {
        return URI.create("/api/orders/" + order.id());
    }

    private static String tagOf(Order order) {
        return "\"" + order.version() + "\"";
    }

    private static ResponseStatusException conflict() {
        return new ResponseStatusException(
                HttpStatus.CONFLICT, "The order is billed or cancelled, or has just been changed. Read it again.");
    }
}
