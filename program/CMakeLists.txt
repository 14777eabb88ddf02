cushrink_component(program USES support)
