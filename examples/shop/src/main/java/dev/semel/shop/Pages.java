package dev.semel.shop;

import dev.semel.shop.bank.Bank;
import jakarta.validation.Valid;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.validation.BindingResult;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The shop in a browser. */
@Controller
class Pages {
    private final Orders orders;
    private final Payments payments;
    private final Stock stock;
    private final Bank bank;

    Pages(Orders orders, Payments payments, Stock stock, Bank bank) {
        this.orders = orders;
        this.payments = payments;
        this.stock = stock;
        this.bank = bank;
    }

    @GetMapping("/")
    String shop(Model model) {
        model.addAttribute(new Cart("", Product.HOUSE, 1));
        return form(model);
    }

    /** A person gets here by opening the address of a form that was shown again with errors. */
    @GetMapping("/checkout")
    String backToShop() {
        return "redirect:/";
    }

    /**
     * Runs once for each form that was shown. A failed validation does not count, and a duplicate gets this redirect. The
     * order, its checkout and the redirect commit together, so no crash leaves the form in doubt.
     */
    @PostMapping("/checkout")
    String checkOut(@Valid Cart cart, BindingResult validation, Model model) {
        if (validation.hasErrors()) {
            return form(model);
        }
        Order order = orders.place(cart);
        payments.begin(order);
        return "redirect:/orders/" + order.id();
    }

    @GetMapping("/orders/{id}")
    String order(@PathVariable long id, Model model) {
        Order order = orders.find(id).orElseThrow(NoSuchOrder::new);
        model.addAttribute(order);
        model.addAttribute("pending", order.awaitsPayment());
        model.addAttribute("inDoubt", payments.inDoubt());
        model.addAttribute("losesResponses", bank.losesResponses());
        return "order";
    }

    @GetMapping("/orders")
    String orders(Model model) {
        model.addAttribute("orders", orders.latest());
        model.addAttribute("inDoubt", payments.inDoubt());
        return "orders";
    }

    @GetMapping("/bank")
    String bank(Model model) {
        model.addAttribute("charges", bank.latestCharges());
        model.addAttribute("losesResponses", bank.losesResponses());
        model.addAttribute("declinesCards", bank.declinesCards());
        return "bank";
    }

    /** Setting a switch twice does no harm, so this form needs no token. */
    @PostMapping("/bank")
    String setSwitch(
            @RequestParam Optional<Boolean> losesResponses,
            @RequestParam Optional<Boolean> declinesCards,
            @RequestParam Optional<Long> order) {
        losesResponses.ifPresent(bank::loseResponses);
        declinesCards.ifPresent(bank::declineCards);
        return "redirect:" + order.map(id -> "/orders/" + id).orElse("/bank");
    }

    private String form(Model model) {
        Map<Product, Integer> shelf = new EnumMap<>(Product.class);
        for (Product product : Product.values()) {
            shelf.put(product, stock.bagsOf(product));
        }
        model.addAttribute("shelf", shelf);
        return "shop";
    }
}
