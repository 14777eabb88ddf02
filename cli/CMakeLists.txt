cushrink_component(cli USES reducer CLI11::CLI11)
