cimport cython

from wrapind.buffers cimport Long
from wrapind.pages cimport codes, text
from wrapind.pages.tape cimport Tape

@cython.locals(token=int, parent=int, code=int)
cpdef page_nodes(Tape tape)
cdef _add(list nodes, holder, node)
@cython.locals(position=int)
cdef _add_texts(list nodes, holder, Tape tape, int start, int end)
cdef _element(Tape tape, int token, str name)
cdef _gathered(list nodes)
@cython.locals(token=int, span=Long)
cpdef data_nodes(Tape tape)
