cushrink_component(reducer FOLDERS corpus job search USES oracle passes report TBB::tbb)
