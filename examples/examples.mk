EXAMPLES := $(addprefix $(BUILD)/examples/,shedding minimal-c minimal-fortran)
DEMO     := $(BUILD)/demo

# From the examples' folder, which also takes their module files.
FORTRAN_LINK = cd $(@D) && $(FC) $(FFLAGS) -I../include $(foreach file,$(filter %.f90,$^),"$(CURDIR)/$(file)") \
	../lib/libsimrec_fortran.a ../lib/libsimrec.a -pthread $(LDFLAGS) -o $(@F)

.PHONY: examples demo
examples: $(EXAMPLES)

$(BUILD)/examples/shedding: examples/shedding/cylinder.f90 examples/shedding/shedding.f90
$(BUILD)/examples/minimal-fortran: examples/minimal.f90
$(BUILD)/examples/shedding $(BUILD)/examples/minimal-fortran: $(LIBRARIES)
	@mkdir -p $(@D)
	$(FORTRAN_LINK)

$(BUILD)/examples/minimal-c: examples/minimal.c $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -I$(BUILD)/include $< $(BUILD)/lib/libsimrec.a -pthread $(LDFLAGS) -o $@

demo: build $(BUILD)/examples/shedding
	@rm -rf $(DEMO) && mkdir -p $(DEMO)
	@printf '\nTo look at the run, while it goes or afterwards:\n  %s\n  %s\n\n' \
		"$(SIMREC) watch $(DEMO)/shedding.h5" "$(SIMREC) web $(DEMO)/shedding.h5"
	SIMREC_BIN=$(SIMREC) SIMREC_CONFIG=examples/shedding/simrec.toml $(BUILD)/examples/shedding $(DEMO)/shedding.h5
	$(SIMREC) plot $(DEMO)/shedding.h5 -o $(DEMO)/shedding.svg
	$(SIMREC) ls $(DEMO)/shedding.h5
