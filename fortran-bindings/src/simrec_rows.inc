! Part of simrec.f90: append and put, for each kind of number.

recursive subroutine row_f64(self, values, stat)
  class(simrec_stream), intent(in) :: self
  real(f64), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_append(self%h%stream, values, size(values, kind=c_size_t)), stat)
end subroutine

recursive subroutine row_f32(self, values, stat)
  class(simrec_stream), intent(in) :: self
  real(f32), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_append_f32(self%h%stream, values, size(values, kind=c_size_t)), stat)
end subroutine

recursive subroutine row_i64(self, values, stat)
  class(simrec_stream), intent(in) :: self
  integer(i64), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_append_i64(self%h%stream, values, size(values, kind=c_size_t)), stat)
end subroutine

recursive subroutine row_i32(self, values, stat)
  class(simrec_stream), intent(in) :: self
  integer(i32), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_append_i32(self%h%stream, values, size(values, kind=c_size_t)), stat)
end subroutine

recursive subroutine rows_f64(self, values, taken, stat)
  class(simrec_stream), intent(in) :: self
  real(f64), intent(in) :: values(:, :)
  integer, intent(out), optional :: taken, stat
  call append_rows(self%h, TYPE_F64, values, shape(values, c_size_t), taken, stat)
end subroutine

recursive subroutine rows_f32(self, values, taken, stat)
  class(simrec_stream), intent(in) :: self
  real(f32), intent(in) :: values(:, :)
  integer, intent(out), optional :: taken, stat
  call append_rows(self%h, TYPE_F32, values, shape(values, c_size_t), taken, stat)
end subroutine

recursive subroutine rows_i64(self, values, taken, stat)
  class(simrec_stream), intent(in) :: self
  integer(i64), intent(in) :: values(:, :)
  integer, intent(out), optional :: taken, stat
  call append_rows(self%h, TYPE_I64, values, shape(values, c_size_t), taken, stat)
end subroutine

recursive subroutine rows_i32(self, values, taken, stat)
  class(simrec_stream), intent(in) :: self
  integer(i32), intent(in) :: values(:, :)
  integer, intent(out), optional :: taken, stat
  call append_rows(self%h, TYPE_I32, values, shape(values, c_size_t), taken, stat)
end subroutine

recursive subroutine append_rows(h, type, values, extents, taken, stat)
  type(handle), intent(in) :: h
  integer(c_int), intent(in) :: type
  type(*), intent(in) :: values(*)
  integer(c_size_t), intent(in) :: extents(2)
  integer, intent(out), optional :: taken, stat
  integer(c_size_t) :: rows
  rows = extents(2)
  if (.not. skipped(h, stat)) call report(h, c_append_rows(h%stream, type, values, extents(1), extents(2), rows), stat)
  if (present(taken)) taken = int(rows)
end subroutine

recursive subroutine at_f64(self, axis, values, stat)
  class(simrec_stream), intent(in) :: self
  class(*), intent(in) :: axis
  real(f64), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  call append_at(self%h, axis, TYPE_F64, values, size(values, kind=c_size_t), stat)
end subroutine

recursive subroutine at_f32(self, axis, values, stat)
  class(simrec_stream), intent(in) :: self
  class(*), intent(in) :: axis
  real(f32), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  call append_at(self%h, axis, TYPE_F32, values, size(values, kind=c_size_t), stat)
end subroutine

recursive subroutine at_i64(self, axis, values, stat)
  class(simrec_stream), intent(in) :: self
  class(*), intent(in) :: axis
  integer(i64), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  call append_at(self%h, axis, TYPE_I64, values, size(values, kind=c_size_t), stat)
end subroutine

recursive subroutine at_i32(self, axis, values, stat)
  class(simrec_stream), intent(in) :: self
  class(*), intent(in) :: axis
  integer(i32), intent(in), contiguous :: values(:)
  integer, intent(out), optional :: stat
  call append_at(self%h, axis, TYPE_I32, values, size(values, kind=c_size_t), stat)
end subroutine

recursive subroutine at_scalar(self, axis, value, stat)
  class(simrec_stream), intent(in) :: self
  class(*), intent(in) :: axis, value
  integer, intent(out), optional :: stat
  integer(i32) :: bits(2)
  integer(c_int) :: type
  call split_number(value, type, bits)
  call append_at(self%h, axis, type, bits, 1_c_size_t, stat)
end subroutine

recursive subroutine append_at(h, axis, type, values, n, stat)
  type(handle), intent(in) :: h
  class(*), intent(in) :: axis
  integer(c_int), intent(in) :: type
  type(*), intent(in) :: values(*)
  integer(c_size_t), intent(in) :: n
  integer, intent(out), optional :: stat
  integer(i32), target :: axis_bits(2)
  integer(c_int) :: axis_type
  if (skipped(h, stat)) return
  call split_number(axis, axis_type, axis_bits)
  call report(h, c_append_at(h%stream, axis_type, c_loc(axis_bits), type, values, n), stat)
end subroutine

recursive subroutine split_number(number, type, bits)
  class(*), intent(in) :: number
  integer(c_int), intent(out) :: type
  integer(i32), intent(out) :: bits(2)
  select type (number)
  type is (integer(i32))
    type = TYPE_I32
    bits(1) = number
  type is (real(f64))
    type = TYPE_F64
    bits = transfer(number, bits, 2)
  type is (real(f32))
    type = TYPE_F32
    bits(1) = transfer(number, 0_i32)
  type is (integer(i64))
    type = TYPE_I64
    bits = transfer(number, bits, 2)
  class default
    type = TYPE_UNKNOWN
  end select
end subroutine

recursive subroutine put_f64(self, path, value, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: path
  real(f64), intent(in), target :: value
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_put_typed(self%h%run, path, len_trim(path, c_size_t), TYPE_F64, c_loc(value)), stat)
end subroutine

recursive subroutine put_f32(self, path, value, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: path
  real(f32), intent(in), target :: value
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_put_typed(self%h%run, path, len_trim(path, c_size_t), TYPE_F32, c_loc(value)), stat)
end subroutine

recursive subroutine put_i64(self, path, value, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: path
  integer(i64), intent(in), target :: value
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_put_typed(self%h%run, path, len_trim(path, c_size_t), TYPE_I64, c_loc(value)), stat)
end subroutine

recursive subroutine put_i32(self, path, value, stat)
  class(simrec_run), intent(in) :: self
  character(*), intent(in) :: path
  integer(i32), intent(in), target :: value
  integer, intent(out), optional :: stat
  if (skipped(self%h, stat)) return
  call report(self%h, c_put_typed(self%h%run, path, len_trim(path, c_size_t), TYPE_I32, c_loc(value)), stat)
end subroutine
